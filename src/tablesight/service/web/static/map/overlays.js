// Draws the API's overlays. Their `style` is only a class here, so a rule set's new style still shows.

import { html, svg } from "../ui/dom.js";
import { distance, midpoint, pathRound, pathThrough } from "./geometry.js";

/** The middle of a line's longest leg, and that leg's index. */
export function longestLeg(points) {
  const lengths = points.slice(1).map((end, index) => distance(points[index], end));
  const index = lengths.indexOf(Math.max(...lengths));
  return index < 0 ? { index: 0, at: points[0] } : { index, at: midpoint(points[index], points[index + 1]) };
}

/** An area's highest point on a curve, since a corner that the table's edge made is shared by every ring. */
function labelSpot({ points, rings }) {
  if (points) return longestLeg(points).at;
  const [ring] = rings;
  const level = (a, b) => a[0] === b[0] || a[1] === b[1];
  const curved = ring.filter(
    (at, index) => !level(at, ring.at(index - 1)) && !level(at, ring[(index + 1) % ring.length]),
  );
  return (curved.length ? curved : ring).reduce((a, b) => (b[1] > a[1] ? b : a));
}

export function drawOverlays(overlays) {
  return overlays
    .filter((overlay) => (overlay.points ?? overlay.rings)?.length)
    .map((overlay) => {
      const d = overlay.points ? pathThrough(overlay.points) : pathRound(...overlay.rings);
      // The dark casing keeps a line readable on sand and snow as well as on grass.
      const paths = [svg("path", { d, class: "casing" }), svg("path", { d, class: "ink" })];
      return {
        shape: svg("g", { class: `overlay ${overlay.shape} is-${overlay.style}` }, paths),
        pin: overlay.label
          ? {
              // A label such as a column's number would lie if it made way for another.
              ...(overlay.style === "label" ? { at: labelSpot(overlay) } : { near: [labelSpot(overlay)] }),
              rank: overlay.points?.length > 1 ? 5 : undefined,
              element: html(
                "span",
                { class: `tag is-${overlay.style}`, "aria-hidden": "true" },
                overlay.label,
              ),
            }
          : null,
      };
    });
}
