// A server filters a side's games itself. A page in a folder has them all already.
function filterGames(form) {
  if (form.matches(".served")) return form.addEventListener("change", () => form.submit());
  const body = document.querySelector(".games tbody");
  const rows = [...body.rows];
  form.addEventListener("change", () => {
    const { order, ...wanted } = Object.fromEntries(new FormData(form));
    const fits = (row) => Object.entries(wanted).every(([name, value]) => !value || row.dataset[name].split(" ").includes(value));
    const sign = { cohort: 0, worst: 1, best: -1 }[order];
    body.replaceChildren(...rows.filter(fits).sort((a, b) => sign * (a.dataset.score - b.dataset.score)));
    document.querySelector(".nothing").hidden = body.rows.length > 0;
  });
}

function newTest(form) {
  const [button, status] = [form.querySelector("button"), form.querySelector("[role=status]")];
  form.owner.value ||= remembered("owner") ?? "";
  form.addEventListener("submit", () => {
    remembered("owner", form.owner.value);
    button.disabled = true;
    status.textContent = "Building and checking both sides…";
  });
  addEventListener("pageshow", () => { button.disabled = false; status.textContent = ""; });
}

function enliven(main) {
  const parts = {
    ".standings": sortable, figure: highlightSeries, ".scroll": hideCutFigures,
    ".replay": replayer, ".filters": filterGames, ".new": newTest,
  };
  for (const [selector, start] of Object.entries(parts)) main.querySelectorAll(selector).forEach((each) => start(each));
  main.querySelector("#theme").onclick = switchTheme;
}

// What a reader has sorted, scrolled, opened or begun to replay outlasts an update.
function replaceMain(main, fresh) {
  const pairs = (selector) => {
    const others = fresh.querySelectorAll(selector);
    return [...main.querySelectorAll(selector)].map((old, at) => [old, others[at]]).filter(([, it]) => it);
  };
  const kept = [];
  for (const [old, it] of pairs(".scroll")) kept.push(((left) => () => { it.scrollLeft = left; })(old.scrollLeft));
  for (const [old, it] of pairs("details")) it.open = old.open;
  for (const [old, it] of pairs(".with-intervals")) it.checked = old.checked;
  for (const [old, it] of pairs(".standings thead th")) {
    if (old.ariaSort) kept.push(() => { do it.click(); while (it.ariaSort !== old.ariaSort); });
  }
  for (const [old, it] of pairs(".replay")) if (old.dataset.touched) kept.push(() => it.replaceWith(old));
  const [x, y] = [scrollX, scrollY];
  main.replaceWith(fresh);
  enliven(fresh);
  kept.forEach((restore) => restore());
  scrollTo(x, y);
}

async function followServer() {
  let [tag, isPressed] = ['"none"', false];
  addEventListener("pointerdown", () => { isPressed = true; });
  for (const kind of ["pointerup", "pointercancel", "blur"]) addEventListener(kind, () => { isPressed = false; });
  const isInUse = () => isPressed || document.activeElement?.matches("input, select, .panes") || !getSelection().isCollapsed;
  for (let main; (main = document.querySelector("main[data-live]"));) {
    await new Promise((resume) => setTimeout(resume, 1500));
    if (document.hidden || isInUse()) continue;
    const response = await fetch(location.href, { headers: { "If-None-Match": tag } }).catch(() => null);
    const text = response?.ok ? await response.text().catch(() => null) : null;
    const offline = main.querySelector("#offline");
    offline.hidden = text !== null || response?.status === 304;
    if (response?.status === 401) offline.textContent = "The server has a new token. Open the address that it printed.";
    if (text === null || isInUse()) continue;
    tag = response.headers.get("ETag") ?? tag;
    const page = new DOMParser().parseFromString(text, "text/html");
    document.title = page.title;
    replaceMain(main, page.querySelector("main"));
  }
}

// The cookie has taken the token's place, and an address gets copied and bookmarked.
if (new URLSearchParams(location.search).has("token")) {
  const address = new URL(location.href);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}
enliven(document.querySelector("main"));
followServer();
