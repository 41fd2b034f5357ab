import { send } from "./client.js";

/** The id of each action that has had no answer yet, so that sending it again can't do it twice. */
const unanswered = new Map();

// Not crypto.randomUUID, which a phone on plain HTTP doesn't have.
function newId() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");
}

/** Does something in the game. Without `dice`, any that it needs are rolled on screen. */
export function sendAction(action, version, dice) {
  return sendOnce("/actions", { version, action, dice });
}

/** Turning a piece makes its place no surer than it was. */
export function turnAction({ id, place }, facing) {
  return {
    type: "place",
    piece: id,
    to: [place.x, place.y],
    facing: (facing + 360) % 360,
    slop: place.error,
  };
}

/** Posts with an `id`, which stays the same until there is an answer. */
export async function sendOnce(path, body) {
  const key = JSON.stringify([path, body]);
  if (!unanswered.has(key)) unanswered.set(key, newId());
  try {
    const answer = await send("POST", path, { id: unanswered.get(key), ...body });
    unanswered.delete(key);
    return answer;
  } catch (error) {
    if (error.status) unanswered.delete(key);
    throw error;
  }
}
