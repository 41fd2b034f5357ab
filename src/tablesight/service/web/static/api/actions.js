import { send } from "./client.js";

/** The id of each action that has had no answer yet, so that sending it again can't do it twice. */
const unanswered = new Map();

// Not crypto.randomUUID, which a phone on plain HTTP doesn't have.
function newId() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");
}

/** Does something in the game. Without `dice`, any that it needs are rolled on screen. */
export async function sendAction(action, version, dice) {
  const key = JSON.stringify([action, version, dice]);
  if (!unanswered.has(key)) unanswered.set(key, newId());
  try {
    const answer = await send("POST", "/actions", { id: unanswered.get(key), version, action, dice });
    unanswered.delete(key);
    return answer;
  } catch (error) {
    if (error.status) unanswered.delete(key);
    throw error;
  }
}
