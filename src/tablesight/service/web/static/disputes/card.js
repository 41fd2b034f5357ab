// The dispute card: choose two pieces and a moment, read the verdict, and settle it.

import { sendAction, sendOnce } from "../api/actions.js";
import { get } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { openDialog } from "../ui/dialog.js";
import { button, fill, html } from "../ui/dom.js";
import { caution, faultLine, hint, row } from "../ui/parts.js";
import { complain } from "../ui/toast.js";
import { evidence, ruling, saveLink } from "./evidence.js";
import { pickers } from "./pickers.js";
import { settling } from "./settling.js";

/** `a` and `b` are each a piece's id or a spot "X,Y", and `before` a log entry's number. Each is optional. */
export async function openDispute(asked = {}) {
  try {
    const [state, { entries }] = await Promise.all([get("/state"), get("/log", { limit: 1000 })]);
    show(state, entries, asked);
  } catch (error) {
    complain(error);
  }
}

function show(state, entries, { a, b, weapon, slop, before }) {
  let question = { a, b, weapon, slop, before };
  let settled = null;
  const choices = html("div", { class: "dispute-choices" });
  const words = html("div", { class: "stack", "aria-live": "polite" });
  const ways = html("div", { class: "stack", "aria-live": "polite" });
  const pictures = html("div", { class: "dispute-column" });
  const refusal = faultLine();
  const left = html(
    "div",
    { class: "dispute-column" },
    choices,
    words,
    html("div", { class: "stack dispute-last-word" }, refusal.element, ways),
  );
  const dialog = openDialog("Dispute", html("div", { class: "dispute-columns" }, left, pictures));
  dialog.classList.add("dispute");
  const inTurn = newestOnly();
  const refresh = () => inTurn(() => ask(question));

  function change(keys) {
    [question, settled] = [{ ...question, ...keys }, null];
    refusal.clear();
    refresh();
  }

  async function ask(sent) {
    const moved = sent.before || state.pieces.find(({ id }) => id === sent.a)?.move;
    const { card, error } =
      sent.a && (sent.b || moved)
        ? await get("/dispute", sent).then(
            (answer) => ({ card: answer }),
            (failure) => ({ error: failure }),
          )
        : {};
    if (sent !== question) return;
    fill(choices, pickers(state, entries, question, card, change));
    fill(pictures, card && evidence(card, question));
    fill(ways, card ? outcome(card) : error && declaring(error));
    if (card) fill(words, ruling(card));
    else if (error) fill(words, caution(error.message));
    else fill(words, hint("Choose two pieces. For a spot, use the tape on the map."));
  }

  function outcome(card) {
    const open = card.findings.filter(({ topic }) => !settled?.topics.includes(topic));
    const settle = (keys) => attempt(() => record(card, keys));
    return [
      settled &&
        html("p", { class: "dispute-outcome" }, settled.outcome, html("small", {}, "It is in the log.")),
      settling(card, open, state.table.units, settle),
      row(
        !settled &&
          button("Put it in the log", () => settle({}), { class: card.legal === null ? "" : "primary" }),
        saveLink(settled?.picture, question),
      ),
    ];
  }

  async function record(card, keys) {
    const { entry, outcome: said } = await sendOnce("/disputes", {
      version: card.version,
      question,
      ...keys,
    });
    settled = { outcome: said, picture: entry.picture, topics: [...(settled?.topics ?? []), keys.topic] };
  }

  function declaring({ status }) {
    const pieces = [question.a, question.b].every((end) => end && !end.includes(","));
    if (status !== 409 || state.table.premeasure || !pieces) return null;
    const action = { type: "declare", unit: question.a, target: question.b };
    const declare = async () => sendAction(action, (await get("/state")).version);
    return button("Declare as the target", () => attempt(declare), { class: "primary" });
  }

  /** What was typed stays, unless the card is out of date. */
  async function attempt(job) {
    refusal.clear();
    try {
      await job();
      refresh();
    } catch (error) {
      refusal.show(error);
      if (error.status === 409) refresh();
    }
  }

  fill(choices, pickers(state, entries, question, null, change));
  refresh();
}
