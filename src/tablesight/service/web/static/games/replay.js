// A game played back on the map, step by step.

import { get } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { TableMap } from "../map/map.js";
import { drawOverlays } from "../map/overlays.js";
import { drawPieces, plainLooks } from "../map/pieces.js";
import { openDialog } from "../ui/dialog.js";
import { button, byId, fill, html } from "../ui/dom.js";
import { linkButton } from "../ui/parts.js";
import { complain } from "../ui/toast.js";
import { fileLinks, reportLink, titleOf, turnWords } from "./parts.js";

const STEP_MS = 1100;
/** How many steps are listed on each side of this one, in a very long turn. */
const NEARBY = 100;

const [view, slider, playButton] = ["replay", "slider", "play"].map(byId);
const map = new TableMap(byId("map"), ["overlays", "pieces"]);
const inTurn = newestOnly();
let game = null;
let playing = null;

export async function showReplay(which) {
  const [{ role }, fetched] = await Promise.all([get("/games"), get(`/games/${which}`)]);
  if (location.hash !== `#${which}`) return;
  game = fetched;
  view.hidden = false;
  document.title = `${titleOf(game)} · Tablesight`;
  fill(byId("title"), titleOf(game));
  fill(
    byId("keeping"),
    reportLink(game),
    button("Save", () => openDialog("Save this game", fileLinks(game, role))),
  );
  fill(
    byId("turn-marks"),
    turnStarts().map((value) => html("option", { value })),
  );
  slider.max = Math.max(game.steps.length - 1, 0);
  byId("transport").hidden = !game.steps.length;
  byId("title").focus();
  show(0);
}

export function closeReplay() {
  pause();
  game = null;
  view.hidden = true;
}

function turnStarts() {
  return game.steps.flatMap((step, index) => (step.turn === game.steps[index - 1]?.turn ? [] : [index]));
}

function show(wanted) {
  slider.value = wanted;
  const [shown, index] = [game, slider.valueAsNumber];
  const step = game.steps[index];
  slider.setAttribute("aria-valuetext", step ? `${turnWords(step.turn)}: ${step.text}` : "");
  listSteps(index);
  inTurn(async () => {
    try {
      const frame = await get(`/games/${shown.number}/replay`, { entry: step?.number });
      if (shown === game) draw(frame);
    } catch (error) {
      pause();
      complain(error);
    }
  });
}

function listSteps(index) {
  const first = Math.max(index - NEARBY, 0);
  const lines = game.steps
    .slice(first, index + NEARBY)
    .flatMap((step, offset) =>
      step.turn === game.steps[index].turn ? line(step, first + offset, index) : [],
    );
  fill(byId("steps"), lines.length ? lines : html("li", { class: "faint" }, "Nothing has happened yet."));
  byId("steps").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

function line({ text, sum, picture }, index, current) {
  return html(
    "li",
    { class: index > current ? "faint" : null, "aria-current": index === current && "step" },
    button([text, sum && html("small", { class: "faint" }, sum)], () => go(index), {
      class: "quiet",
      "data-key": `step ${index}`,
    }),
    picture && linkButton("See the card", picture, { target: "_blank" }),
  );
}

function draw({ size, turn, headline, status, involved, pieces, overlays }) {
  const placed = pieces.map((piece) => ({ ...piece, status: "placed" }));
  const looks = plainLooks(placed, game.sides, ({ id }) => involved.includes(id));
  map.setTable(size);
  map.draw("overlays", overlays, drawOverlays);
  map.draw("pieces", looks, drawPieces);
  fill(
    byId("standing"),
    html("h2", {}, turnWords(turn)),
    headline && html("p", {}, headline),
    html(
      "ul",
      { class: "faint" },
      status.map(({ label, value }) => html("li", {}, `${label}: ${value}`)),
    ),
  );
}

function go(index) {
  pause();
  show(index);
}

function pause() {
  clearInterval(playing);
  playing = null;
  playButton.textContent = "Play";
}

function play() {
  const isOver = () => slider.valueAsNumber === game.steps.length - 1;
  const advance = () => {
    show(slider.valueAsNumber + 1);
    if (isOver()) pause();
  };
  playing = setInterval(advance, STEP_MS);
  playButton.textContent = "Pause";
  if (isOver()) show(0);
  else advance();
}

const jumps = {
  earlier: (index) => index - 1,
  later: (index) => index + 1,
  "earlier-turn": (index) => turnStarts().findLast((start) => start < index) ?? 0,
  "later-turn": (index) => turnStarts().find((start) => start > index) ?? game.steps.length - 1,
};
for (const [id, from] of Object.entries(jumps))
  byId(id).addEventListener("click", () => go(from(slider.valueAsNumber)));
slider.addEventListener("input", () => go(slider.valueAsNumber));
playButton.addEventListener("click", () => (playing ? pause() : play()));
