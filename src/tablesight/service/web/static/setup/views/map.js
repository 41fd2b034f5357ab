// The map: tracing terrain, and placing what has no tag.

import { get, piecePath } from "../../api/client.js";
import { newestOnly } from "../../api/newest.js";
import { pathRound } from "../../map/geometry.js";
import { button, html, region, say } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { boundText, lengthText } from "../../ui/lengths.js";
import { folded, hint, linkButton, row, stack } from "../../ui/parts.js";
import { swatch } from "../../ui/sides.js";
import { complain } from "../../ui/toast.js";
import { tick } from "../forms/fields.js";
import { editPiece } from "../forms/piece.js";
import { box, page } from "../parts.js";
import { Placing } from "../placing.js";
import { dottedLine, tableMap } from "../table_map.js";

const TURN = 15;

export function mapView(bench) {
  const placing = new Placing(bench, update);
  const table = tableMap(bench, (point, device) =>
    placing.tap(point, table.map.slop(device), table.map.catchment(device)),
  );
  const ask = html("p", { class: "ask", role: "status" });
  const [tools, waiting, placed] = [stack(), stack(), stack()];
  const [drawTools, drawWaiting, drawPlaced] = [tools, waiting, placed].map(region);
  const [waitingBox, placedBox] = [
    box("Not on the table yet", waiting),
    box(null, folded("On the table", placed)),
  ];
  const inTurn = newestOnly();
  let floors = { key: null, offers: [] };

  /** The game knows which floors are under a unit. */
  function askFloors({ id, kind, place }) {
    const key = JSON.stringify([id, bench.state.version, Boolean(place)]);
    if (key === floors.key) return;
    floors = { key, offers: [] };
    if (kind !== "unit" || !place) return;
    inTurn(async () => {
      const { offers = [] } = await get(piecePath({ id }), { limit: 0 }).catch(() => ({}));
      if (floors.key === key) floors.offers = offers.filter((offer) => offer.action.type === "floor");
      update();
    });
  }

  function update() {
    if (placing.name && !placing.piece) return placing.choose(null);
    const { mode, name, corners, piece, unplaced } = placing;
    const standing = bench.state.pieces.filter((each) => each.place);
    if (piece) askFloors(piece);
    table.update({ chosen: name });
    table.map.draw(
      "marks",
      corners.map(({ at }) => at),
      (points) => dottedLine(points, pathRound),
    );
    say(ask, instruction(placing));
    drawTools([mode, name, corners.length, piece && placeWords(piece, bench.units), floors.offers], () =>
      mode === "trace" ? traceTools(bench, placing) : pieceTools(bench, placing, floors.offers),
    );
    const chips = (pieces) => [
      [name, pieces.map((each) => each.name)],
      () => chipsOf(bench, placing, pieces),
    ];
    drawWaiting(...chips(unplaced));
    drawPlaced(...chips(standing));
    [waitingBox.hidden, placedBox.hidden] = [!unplaced.length, !standing.length];
  }

  const element = page(
    "Terrain and places",
    null,
    ask,
    html(
      "div",
      { class: "split" },
      html("div", { class: "picture" }, table.element),
      stack(
        box(null, tools),
        waitingBox,
        placedBox,
        linkButton("Start playing", "/", { class: "primary onward" }),
      ),
    ),
  );
  // Unlike a tagged piece, it will never turn up by itself.
  const untagged = placing.unplaced.find((piece) => piece.tag === null);
  if (untagged) Object.assign(placing, { name: untagged.name, mode: "place" });
  return { element, update };
}

function instruction({ mode, name, corners }) {
  if (mode === "place") return `Tap where the middle of ${name} is. Zoom in to be more exact.`;
  if (mode === "contact") return `Tap the piece that ${name} touches.`;
  if (mode === "trace")
    return corners.length < 3 ? "Tap each corner, in order." : "Tap more corners, or finish.";
  return name ? `${name} is chosen.` : "Trace your terrain, or tap a piece to change it.";
}

function placeWords({ place }, units) {
  if (!place) return null;
  const error = `${boundText(place.error, units)} ${units}`;
  return `${place.z > 0.01 ? `${lengthText(place.z, units)} up` : "On the ground"}, and placed to within ${error}.`;
}

function tool(label, onclick, attributes = {}) {
  return button(label, onclick, { "data-key": attributes["aria-label"] ?? label, ...attributes });
}

function pieceTools(bench, placing, floors) {
  const { piece, entry, mode } = placing;
  const trace = tool("Trace terrain", () => placing.set({ mode: "trace", name: null }), {
    class: !piece && "primary",
  });
  if (!piece) return row(trace);
  if (mode !== "choose")
    return row(
      tool("Not now", () => placing.choose(null)),
      mode === "place" && trace,
    );
  const turn = (way, degrees) =>
    tool(icon(`turn-${way}`), () => placing.turn(degrees), { "aria-label": `Turn ${way}` });
  return [
    hint(placeWords(piece, bench.units)),
    row(
      tool("Move", () => placing.set({ mode: "place" })),
      entry?.tag === null && [turn("left", TURN), turn("right", -TURN)],
      piece.kind === "unit" && tool("Base contact", () => placing.set({ mode: "contact" })),
      floors.map(({ label, action }) => tool(label, () => placing.act(action).catch(complain))),
      entry && tool("Edit", () => editPiece(bench, entry.section, { index: entry.index })),
      trace,
    ),
  ];
}

function traceTools(bench, placing) {
  const { corners } = placing;
  const top = tick("I am tapping round its top, not its foot", placing.top);
  top.input.addEventListener("change", () => placing.set({ top: top.read() }));
  return [
    bench.state.picture?.extent && top.element,
    row(
      tool("Finish", () => placing.finishTrace(), { class: "primary", disabled: corners.length < 3 }),
      tool("Back a corner", () => placing.set({ corners: corners.slice(0, -1) }), {
        disabled: !corners.length,
      }),
      tool("Cancel", () => placing.choose(null)),
    ),
    hint("For the smallest error, zoom in and tap round its foot."),
  ];
}

function chipsOf(bench, placing, pieces) {
  const chip = ({ name, side }) => {
    const choose = () => {
      const piece = bench.state.pieces.find((each) => each.name === name);
      if (placing.mode === "contact" && piece.place && name !== placing.name) placing.touch(piece);
      else placing.choose(piece);
    };
    return button([swatch(side, bench.state.table.sides), name], choose, {
      "aria-pressed": String(name === placing.name),
      "data-key": name,
    });
  };
  return row(pieces.map(chip));
}
