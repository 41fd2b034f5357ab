// Saved games: the list, or the replay of the game whose number follows the #.

import { byId } from "../ui/dom.js";
import { complain } from "../ui/toast.js";
import { closeReplay, showReplay } from "./replay.js";
import { showShelf } from "./shelf.js";

async function showWanted() {
  const game = location.hash.slice(1);
  const replaying = /^(open|\d+)$/.test(game);
  closeReplay();
  byId("shelf").hidden = replaying;
  try {
    await (replaying ? showReplay(game) : showShelf());
  } catch (error) {
    complain(error);
    if (replaying) location.replace("#");
  }
}

addEventListener("hashchange", showWanted);
showWanted();
