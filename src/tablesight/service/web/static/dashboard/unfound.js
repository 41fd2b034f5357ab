// While the table can't be found, the camera's own view helps the players to aim it.

import { getPicture } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { paint } from "../map/picture.js";

export function makeUnfound(figure) {
  const inTurn = newestOnly();
  let shown;
  return (picture) => {
    figure.hidden = !picture || picture.extent !== null;
    if (figure.hidden || picture.number === shown) return;
    shown = picture.number;
    inTurn(async () => {
      // The last frame stays if this one fails; the event stream says what is wrong.
      const bitmap = await getPicture("/picture/raw", { width: 960 }).catch(() => null);
      if (bitmap) paint(figure.querySelector("canvas"), bitmap);
    });
  };
}
