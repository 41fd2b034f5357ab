// What this page knows: the server's state, what its player has chosen, and the answers about that choice.

import { sendAction } from "../api/actions.js";
import { get, piecePath } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { complain } from "../ui/toast.js";
import { Picking } from "./picking.js";

/**
 * `piece` is selected and `target` aimed at. `ends` are those of the tape, each `{piece, spot, slop}` and
 * measured from its piece unless it is `exact`. `tool` is "tape" (every tap is a spot) or "place".
 */
const NOTHING = { piece: null, target: null, weapon: null, ends: [], tool: null };
const NEAREST = 12;
const NO_ANSWERS = { details: null, reach: null, gap: null, refusal: null };

export function isSpot(end) {
  return !end.piece || Boolean(end.exact);
}

/** Where pre-measuring is off, a target has no figures until it is declared. */
export function isMeasured(target) {
  return target.distance !== null;
}

export class Desk {
  state = null;
  /** Why no news is coming from the server, or null. */
  outage = null;
  choice = NOTHING;
  answers = NO_ANSWERS;
  picking = null;
  #changed;
  #inTurn = newestOnly();
  /** Grows when the choice becomes another question, so that a late answer to the old one is dropped. */
  #question = 0;
  #release = null;

  constructor(changed) {
    this.#changed = changed;
  }

  piece(id) {
    return this.state.pieces.find((piece) => piece.id === id);
  }

  get units() {
    return this.state.table.units;
  }

  get selected() {
    return this.piece(this.choice.piece);
  }

  get targets() {
    const { targets = [], weapons = [], weapon } = this.answers.details ?? {};
    const limitless = weapons.some(({ name, range }) => name === weapon && range === null);
    return targets.map((target) => ({ ...target, limitless }));
  }

  get target() {
    return this.targets.find((target) => target.id === this.choice.target);
  }

  setOutage(why) {
    this.outage = why;
    this.#changed();
  }

  receive(state) {
    const before = this.state;
    this.state = state;
    const gone = this.choice.piece && !this.selected;
    const unplaced = this.choice.ends.some((end) => !isSpot(end) && !this.piece(end.piece)?.place);
    const other = ["name", "rules"].some((key) => before?.table?.[key] !== state.table?.[key]);
    if (gone || unplaced || other) this.choose({});
    this.#releaseIfDone();
    if (before && !this.picking && state.cue && state.cue.number !== before.cue?.number)
      this.#followCue(state.cue);
    this.adjust({});
  }

  /** Gives what to call with an action's answer, so that a unit whose go it ended is deselected. */
  releaser(piece) {
    if (!this.state.headline?.waiting.includes(piece)) return undefined;
    return ({ version }) => {
      this.#release = { piece, version };
      this.#releaseIfDone();
    };
  }

  #releaseIfDone() {
    if (!this.#release || this.state.version < this.#release.version) return;
    const { piece } = this.#release;
    this.#release = null;
    if (this.choice.piece === piece && !this.state.headline?.waiting.includes(piece)) this.choose({});
  }

  /** Starts a new choice. */
  choose(choice) {
    this.picking?.cancel();
    const { piece, weapon } = this.choice;
    this.choice = { ...NOTHING, ...choice };
    const same = piece === this.choice.piece && weapon === this.choice.weapon;
    this.answers = same ? { ...this.answers, gap: null, refusal: null } : NO_ANSWERS;
    this.#question += 1;
    this.adjust({});
  }

  /** Changes part of the choice. The old answers stay on show until the new ones come. */
  adjust(change) {
    this.choice = { ...this.choice, ...change };
    this.#changed();
    this.#inTurn(() => this.#ask());
  }

  /** Has the map answer an offer's question. Gives the answer by its key, or null. */
  pick(title, ask) {
    this.picking?.cancel();
    return new Promise((resolve) => {
      this.picking = new Picking(title, ask, this.#changed, (answer) => {
        this.picking = null;
        this.#changed();
        // After the tap has ended, or it would dismiss a dialog that opens next.
        setTimeout(() => resolve(answer));
      });
      this.#changed();
    });
  }

  /** Answers with the server's reply, or with null once the players have been told why not. */
  async act(action, dice, version = this.state.version) {
    try {
      return await sendAction(action, version, dice);
    } catch (error) {
      complain(error);
      return null;
    }
  }

  #followCue({ piece, spot }) {
    const from = this.selected?.place ? this.choice.piece : this.choice.ends[0]?.piece;
    if (piece) this.choose({ piece });
    else if (spot) this.choose({ ends: [...(from ? [{ piece: from }] : []), { spot, slop: 0 }] });
  }

  async #ask() {
    const question = this.#question;
    const { weapon, ends, target } = this.choice;
    const piece = this.selected;
    const path = piece && piecePath(piece);
    // Where pre-measuring is off, a move's reach would give a range away until the model is picked up.
    const mayMeasure =
      this.state.table?.premeasure || !this.state.turn || piece?.status === "lifted" || piece?.move;
    const take = async (name, request) => {
      const answer = await request;
      if (question !== this.#question) return;
      this.answers = { ...this.answers, [name]: answer };
      this.#changed();
    };
    const takeDetails = async () => {
      // On a crowded table the nearest targets come much sooner than all of them.
      const limit = this.answers.details ? null : NEAREST;
      await take("details", piece ? get(path, { weapon, limit }) : null);
      if (question === this.#question && this.answers.details?.more)
        await take("details", get(path, { weapon }));
    };
    const results = await Promise.allSettled([
      takeDetails(),
      take("gap", ends.length === 2 ? get("/distance", tapeQuery(ends)) : null),
      take(
        "reach",
        piece?.place && piece.kind === "unit" && !target && mayMeasure ? get(`${path}/reach`) : null,
      ),
    ]);
    const failure = results.find((result) => result.status === "rejected");
    if (!failure || question !== this.#question) return;
    // An old verdict must not pass for a new one.
    this.answers = { ...NO_ANSWERS, refusal: failure.reason.message };
    this.#changed();
    if (piece) complain(failure.reason);
  }
}

export function tapeQuery(ends) {
  const [a, b] = ends.map((end) => (isSpot(end) ? String(end.spot) : end.piece));
  return { a, b, slop: Math.max(0, ...ends.filter(isSpot).map((end) => end.slop)) };
}
