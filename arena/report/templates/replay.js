function drawBoard(game, frame, tiles) {
  const text = game.boards[frame];
  const rows = text.split("/").map((row) => [...row]);
  const columns = Math.max(...rows.map((row) => row.length));
  const board = element("div", { className: "board", role: "img", ariaLabel: text });
  for (const row of rows) {
    for (let column = 0; column < columns; column++) {
      const character = row[column] ?? " ";
      const tile = tiles[character] ?? { label: character };
      const face = element("span", { className: tile.shape ?? "" }, tile.label);
      if (tile.fill) Object.assign(face.style, { backgroundColor: tile.fill, color: tile.ink });
      board.append(element("div", {}, face));
    }
  }
  for (const [row, column] of game.marks[frame]) {
    board.children[row * columns + column]?.classList.add("last-move");
  }
  const labels = (className, names) =>
    element("div", { className }, ...names.map((name) => element("span", {}, name)));
  const labelled = element("div", { className: "labelled" },
    labels("row-labels", game.rowLabels), board, labels("column-labels", game.columnLabels));
  labelled.style.setProperty("--columns", columns);
  return labelled;
}

// A long game keeps only its last frames.
const firstMove = (game) => game.moves + 1 - game.boards.length;

function drawPane(game, move, tiles) {
  const shown = Math.max(firstMove(game), Math.min(move, game.moves));
  const frame = shown - firstMove(game);
  const over = shown === game.moves;
  const played = shown ? `Move ${shown}: ${game.actions[frame]}` : "Start";
  const caption = game.captions[frame];
  const isText = caption.includes("\n");
  const state = [over ? "" : game.scores[frame], isText ? "" : caption].filter(Boolean).join(" · ");
  return element("div", { className: "pane" },
    ...game.players.map((title) => element("b", { title }, title)),
    game.boards[frame] ? drawBoard(game, frame, tiles) : "",
    isText ? element("pre", {}, caption) : "",
    element("p", {}, [played, state].filter(Boolean).join("\n"),
      over ? element("strong", {}, game.result) : ""));
}

function replayer(root) {
  const { policies, tiles } = JSON.parse(root.querySelector("script").textContent);
  const [policy, game, other, back, play, forward, move] = root.querySelectorAll("[name]");
  const panes = root.querySelector(".panes");
  let timer = null;

  function shown() {
    const own = policies[policy.value].games[game.value];
    const rival = policies[other.value]?.games.find((each) => each.seed === own.seed);
    return rival ? [own, rival] : [own];
  }

  function draw() {
    const games = shown();
    panes.replaceChildren(...games.map((each) => drawPane(each, move.valueAsNumber, tiles)));
    if (other.value !== "" && games.length === 1) {
      const words = `This page has no game of ${policies[other.value].label} on this seed.`;
      panes.append(element("p", { className: "quiet missing" },
        `${words} It has those that the menu of games marks with ⇄.`));
    }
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
    const games = shown();
    move.max = Math.max(...games.map((each) => each.moves));
    move.value = move.min = Math.min(...games.map(firstMove));
    pause();
    draw();
  }

  function listGames(chosen) {
    const seeds = policies[other.value]?.games.map((each) => each.seed) ?? [];
    game.replaceChildren(...policies[policy.value].games.map((each, index) =>
      new Option(`${seeds.includes(each.seed) ? "⇄ " : ""}${each.name}`, index)));
    game.value = chosen;
    rewind();
  }

  policy.append(...policies.map((each, index) => new Option(each.label, index)));
  other.append(new Option("Nobody", ""), ...[...policy.options].map((each) => each.cloneNode(true)));
  policy.onchange = () => listGames(0);
  other.onchange = () => listGames(game.value);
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
  listGames(0);
}

document.querySelectorAll(".replay").forEach(replayer);
