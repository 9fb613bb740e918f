"use strict";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function sortable(table) {
  const heads = [...table.tHead.rows[0].cells];
  heads.forEach((head, column) => head.addEventListener("click", () => {
    const flipped = { ascending: "descending", descending: "ascending" }[head.ariaSort];
    heads.forEach((other) => other.removeAttribute("aria-sort"));
    head.setAttribute("aria-sort", flipped ?? head.dataset.first);
    const sign = head.ariaSort === "ascending" ? 1 : -1;
    const rows = [...table.tBodies[0].rows].sort((one, other) => {
      const [a, b] = [one, other].map((row) => row.cells[column].dataset.key);
      if (a === "" || b === "") return (a === "") - (b === ""); // blanks go last either way
      return sign * (head.classList.contains("r") ? a - b : a.localeCompare(b));
    });
    table.tBodies[0].append(...rows);
  }));
}

// Only a mouse points. A finger that scrolls would leave a plot faded.
function highlightSeries(figure) {
  const dim = (series) => {
    for (const mark of figure.querySelectorAll("[data-series]")) {
      mark.classList.toggle("dimmed", series !== undefined && mark.dataset.series !== series);
    }
  };
  figure.addEventListener("pointerover", (event) => {
    if (event.pointerType === "mouse") dim(event.target.closest("[data-series]")?.dataset.series);
  });
  figure.addEventListener("pointerleave", () => dim(undefined));
}

// A figure that has slid partly under the pinned names would read as another figure.
function hideCutFigures(scroller) {
  scroller.addEventListener("scroll", () => {
    const table = scroller.querySelector("table");
    const edge = table?.querySelector(".names")?.getBoundingClientRect().right;
    if (edge === undefined) return;
    [...table.rows[0].cells].forEach((head, column) => {
      const { left, right } = head.getBoundingClientRect();
      const isCut = !head.matches(".names") && scroller.scrollLeft > 0 && left < edge - 8 && right > edge;
      if (head.classList.contains("cut") === isCut) return;
      for (const row of table.rows) row.cells[column].classList.toggle("cut", isCut);
    });
  }, { passive: true });
}

// Storage is refused in some private windows.
function remembered(name, value) {
  try {
    if (value !== undefined) localStorage[`arena ${name}`] = value;
    return localStorage[`arena ${name}`];
  } catch { return undefined; }
}

function switchTheme() {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
  remembered("theme", style.colorScheme);
}

function keepCurrent() {
  // A reload would lose the reader's sorting or replay, so it waits for a quiet spell.
  let timer = setTimeout(() => location.reload(), 5000);
  for (const kind of ["pointerdown", "keydown"]) {
    addEventListener(kind, () => {
      clearTimeout(timer);
      timer = setTimeout(() => location.reload(), 60000);
    });
  }
}
