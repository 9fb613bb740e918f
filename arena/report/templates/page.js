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

function highlightSeries(section) {
  section.addEventListener("pointerover", (event) => {
    const series = event.target.closest("[data-series]")?.dataset.series;
    for (const mark of section.querySelectorAll(".plots [data-series]")) {
      mark.classList.toggle("dimmed", series !== undefined && mark.dataset.series !== series);
    }
  });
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

document.querySelectorAll(".standings").forEach(sortable);
document.querySelectorAll("section").forEach(highlightSeries);
document.getElementById("theme").onclick = () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};
