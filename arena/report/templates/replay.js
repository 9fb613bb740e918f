function drawTile(character, tiles) {
  const tile = tiles[character] ?? { label: character };
  const face = element("span", { className: tile.shape ?? "" }, tile.label);
  if (tile.fill) Object.assign(face.style, { backgroundColor: tile.fill, color: tile.ink });
  return face;
}

function drawKey(game, tiles) {
  game.key ??= Object.keys(tiles).filter((it) => tiles[it].name && game.boards.some((board) => board.includes(it)));
  const items = game.key.map((it) => element("li", {}, drawTile(it, tiles), tiles[it].name));
  return items.length ? element("ul", { className: "key", ariaLabel: "Key" }, ...items) : "";
}

function drawAside([title, text]) {
  return element("div", { className: "aside" }, element("small", {}, title), element("pre", {}, text));
}

function drawBoard(game, frame, tiles) {
  const text = game.boards[frame];
  const rows = text.split("/").map((row) => [...row]);
  const columns = Math.max(...rows.map((row) => row.length));
  const board = element("div", { className: "board", role: "img", ariaLabel: text });
  for (const row of rows) {
    for (let column = 0; column < columns; column++) {
      board.append(element("div", {}, drawTile(row[column] ?? " ", tiles)));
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
  const played = shown ? `${game.moveName} ${shown}: ${game.actions[frame]}` : "Start";
  const caption = game.captions[frame];
  const isText = caption.includes("\n");
  const state = [over ? "" : game.scores[frame], isText ? "" : caption].filter(Boolean).join(" · ");
  const faults = game.faults.flatMap((it) => [element("p", { className: "warning" }, it.text), ...it.asides.map(drawAside)]);
  return element("div", { className: "pane" },
    ...game.players.map((title) => element("b", { title }, title)),
    game.boards[frame] ? drawBoard(game, frame, tiles) : "",
    drawKey(game, tiles),
    isText ? element("pre", {}, caption) : "",
    element("p", {}, [played, state].filter(Boolean).join("\n")),
    ...(game.asides[frame] ?? []).map(drawAside),
    ...(over ? [element("strong", {}, game.result), ...faults] : []));
}

// Only a game on the same seed, in the same seat and among the same others is comparable.
function inPlaceOf(game, label, rival) {
  const swapped = game.seats.map((it) => (it === label ? rival.label : it === rival.label ? label : it));
  const placed = game.seats.with(game.seat, rival.label);
  return rival.games.find((it) => it.seed === game.seed && it.seat === game.seat
    && [swapped, placed].some((seats) => seats.every((name, seat) => name === it.seats[seat])));
}

function replayer(root) {
  const { policies, game: only, tiles } = JSON.parse(root.querySelector("script").textContent);
  const [policy, game, other, back, play, forward, move] = ["policy", "game", "other", "back", "play", "forward", "move"]
    .map((name) => root.querySelector(`[name=${name}]`));
  const panes = root.querySelector(".panes");
  const beside = (own) => other.value !== "" && inPlaceOf(own, policies[policy.value].label, policies[other.value]);
  let timer = null;

  function shown() {
    if (only) return [only];
    const own = policies[policy.value].games[game.value];
    return [own, beside(own)].filter(Boolean);
  }

  function draw() {
    const games = shown();
    panes.replaceChildren(...games.map((each) => drawPane(each, move.valueAsNumber, tiles)));
    if (other?.value && games.length === 1) {
      const words = `This page has no game of ${policies[other.value].label} on this seed, in this seat and against these opponents.`;
      panes.append(element("p", { className: "quiet missing" }, `${words} It has those that the menu of games marks with ⇄.`));
    }
    root.querySelector("output").value = `${games[0].moveName} ${move.value} of ${move.max}`;
  }

  // A game's own page keeps the move in its address, so that it can be shared.
  function settle() {
    if (only) history.replaceState(null, "", `#${move.value}`);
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
    if (!timer) settle();
  }

  function toggle() {
    if (timer) return pause(), settle();
    if (move.value === move.max) move.value = move.min;
    timer = setInterval(() => step(1), 300);
    play.textContent = "Pause";
  }

  function rewind() {
    const games = shown();
    move.max = Math.max(...games.map((each) => each.moves));
    move.value = move.min = Math.min(...games.map(firstMove));
    if (only && /^#\d+$/.test(location.hash)) move.value = location.hash.slice(1);
    pause();
    draw();
  }

  function listGames(chosen) {
    const own = policies[policy.value];
    game.replaceChildren(...own.games.map((each, index) => new Option(`${beside(each) ? "⇄ " : ""}${each.name}`, index)));
    game.value = chosen;
    root.querySelector(".holds").textContent = own.holds;
    rewind();
  }

  move.oninput = draw;
  move.onchange = settle;
  play.onclick = toggle;
  back.onclick = () => step(-1);
  forward.onclick = () => step(1);
  root.onclick = root.oninput = () => { root.dataset.touched = "yes"; };
  panes.onkeydown = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1, Home: -move.max, End: +move.max }[event.key];
    if (by === undefined && event.key !== " ") return;
    event.preventDefault();
    if (by === undefined) toggle(); else step(by);
  };
  if (only) return addEventListener("hashchange", rewind), rewind();
  policy.append(...policies.map((each, index) => new Option(each.label, index)));
  other.append(new Option("Nobody", ""), ...[...policy.options].map((each) => each.cloneNode(true)));
  policy.onchange = () => listGames(0);
  other.onchange = () => listGames(game.value);
  game.onchange = rewind;
  listGames(0);
}
