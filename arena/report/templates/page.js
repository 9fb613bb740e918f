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

function drawBoard(text, tiles) {
  const rows = text.split("/").map((row) => [...row]);
  const columns = Math.max(...rows.map((row) => row.length));
  const board = element("div", { className: "board", role: "img", ariaLabel: text });
  board.style.setProperty("--columns", columns);
  for (const row of rows) {
    for (let column = 0; column < columns; column++) {
      const character = row[column] ?? " ";
      const tile = tiles[character] ?? { label: character };
      const cell = element("span", { className: tile.shape ?? "" }, tile.label);
      if (tile.fill) Object.assign(cell.style, { backgroundColor: tile.fill, color: tile.ink });
      board.append(cell);
    }
  }
  return board;
}

// A long game keeps only its last frames.
const firstMove = (game) => game.moves + 1 - game.boards.length;

function drawPane(policy, game, move, tiles) {
  const shown = Math.max(firstMove(game), Math.min(move, game.moves));
  const frame = shown - firstMove(game);
  const over = shown === game.moves;
  const names = [policy.label, ...(game.opponent ? [`against ${game.opponent}`] : [])];
  const played = shown ? `Move ${shown}: ${game.actions[frame]}` : "Start";
  const status = `${played}\nScore ${over ? game.result : game.scores[frame]}`;
  const caption = game.captions[frame];
  const isText = caption.includes("\n");
  return element("div", { className: "pane" },
    ...names.map((title) => element("b", { title }, title)),
    game.boards[frame] ? drawBoard(game.boards[frame], tiles) : "",
    isText ? element("pre", {}, caption) : "",
    element("p", {}, `${status}\n${over ? `End: ${game.end}` : isText ? "" : caption}`));
}

function replayer(root) {
  const { policies, tiles } = JSON.parse(root.querySelector("script").textContent);
  const [policy, game, other, back, play, forward, move] = root.querySelectorAll("[name]");
  const panes = root.querySelector(".panes");
  let timer = null;

  const rivalGame = (seed) => policies[other.value]?.games.find((each) => each.seed === seed);

  function shown() {
    const own = policies[policy.value].games[game.value];
    const rival = rivalGame(own.seed);
    return [[policies[policy.value], own], ...(rival ? [[policies[other.value], rival]] : [])];
  }

  function draw() {
    panes.replaceChildren(...shown().map((pair) => drawPane(...pair, move.valueAsNumber, tiles)));
    root.querySelector("output").value = `Move ${move.value} of ${move.max}`;
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function step(by) {
    move.value = move.valueAsNumber + by;
    if (move.value === move.max) pause();
    draw();
  }

  function toggle() {
    if (timer) return pause();
    if (move.value === move.max) move.value = move.min;
    timer = setInterval(() => step(1), 300);
    play.textContent = "Pause";
  }

  function rewind() {
    const games = shown().map(([, each]) => each);
    move.max = Math.max(...games.map((each) => each.moves));
    move.value = move.min = Math.min(...games.map(firstMove));
    pause();
    draw();
  }

  function listGames() {
    const options = policies[policy.value].games.flatMap((each, index) => {
      const name = `${each.tags.join(", ") || "shared seed"}: ${each.score} on seed ${each.seed}`;
      return other.value === "" || rivalGame(each.seed) ? [new Option(name, index)] : [];
    });
    game.replaceChildren(...options);
    rewind();
  }

  policy.append(...policies.map((each, index) => new Option(each.label, index)));
  other.append(new Option("Nobody", ""), ...[...policy.options].map((each) => each.cloneNode(true)));
  policy.onchange = other.onchange = listGames;
  game.onchange = rewind;
  move.oninput = draw;
  play.onclick = toggle;
  back.onclick = () => step(-1);
  forward.onclick = () => step(1);
  panes.onkeydown = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1, Home: -move.max, End: +move.max }[event.key];
    if (by === undefined && event.key !== " ") return;
    event.preventDefault();
    if (by === undefined) toggle(); else step(by);
  };
  listGames();
}

document.querySelectorAll(".standings").forEach(sortable);
document.querySelectorAll("section").forEach(highlightSeries);
document.querySelectorAll(".replay").forEach(replayer);
document.getElementById("theme").onclick = () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};
