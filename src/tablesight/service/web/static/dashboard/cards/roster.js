// The card for when nothing is chosen: every piece, which is also the way in by keyboard.

import { chooseCamera } from "../../camera/dialog.js";
import { button, html } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { hint } from "../../ui/parts.js";
import { swatch } from "../../ui/sides.js";
import { figures } from "./parts.js";

const STATUS = {
  provisional: "last seen",
  lifted: "picked up",
  ghost: "elsewhere",
  missing: "not found",
  out: "out",
};

export function rosterCard(desk) {
  const { pieces, status, turn } = desk.state;
  const units = pieces.filter((piece) => piece.kind === "unit");
  const terrain = pieces.filter((piece) => piece.kind !== "unit");
  const sides = [...new Set(units.map((unit) => unit.side))];
  return [
    html("h2", {}, turn ? "Tap a unit" : "Deploy, then start"),
    hint(
      turn
        ? "Or tap any two pieces or spots to measure."
        : "You can measure already. Moves count once the game starts.",
    ),
    wantsCamera(desk.state) &&
      button([icon("camera"), "Choose a camera or a photo"], () => chooseCamera(desk.state), {
        class: "primary",
        "data-key": "camera",
      }),
    figures(status),
    sides.map((side) =>
      group(
        desk,
        side || "Units",
        units.filter((unit) => unit.side === side),
        side,
      ),
    ),
    terrain.length > 0 && group(desk, "Terrain", terrain),
  ];
}

function wantsCamera({ camera, pieces }) {
  return !camera && pieces.some((piece) => ["missing", "provisional"].includes(piece.status));
}

function group(desk, title, pieces, side) {
  const chip = ({ id, name, status, badges, hidden }) => {
    const notes = [!(status === "out" && badges.length) && STATUS[status], hidden && "hidden", ...badges]
      .filter(Boolean)
      .join(", ");
    return button([name, notes && html("small", {}, notes)], () => desk.choose({ piece: id }), {
      class: `chip ${status} ${desk.state.headline?.waiting.includes(id) ? "waiting" : ""}`,
      "data-key": id,
    });
  };
  return [
    html("h3", {}, side && swatch(side, desk.state.table.sides), title),
    html("div", { class: "chips" }, pieces.map(chip)),
  ];
}
