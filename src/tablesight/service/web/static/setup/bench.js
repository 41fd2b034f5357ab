// What every view shares: the table being edited, the live state, and the way to change them.

import { get, send } from "../api/client.js";
import { follow } from "../api/stream.js";

export class Bench {
  /** The answer of GET /editor. */
  editor = null;
  /** The event stream's State. */
  state = null;
  connected = true;
  #changed;
  #queue = Promise.resolve();

  constructor(changed, tell) {
    this.#changed = changed;
    /** Says something that needs no answer. */
    this.tell = tell;
  }

  get table() {
    return this.editor.table;
  }

  get contents() {
    return this.table?.contents;
  }

  get forms() {
    return this.table.forms;
  }

  /** The unit of a length that is typed without one. */
  get units() {
    return this.contents?.units ?? this.state.table?.units ?? "in";
  }

  async start() {
    [this.editor, this.state] = await Promise.all([get("/editor"), get("/state")]);
    follow({
      state: (state) => this.#see(state),
      picture: (picture) => this.#see({ ...this.state, picture }),
      connected: (connected) => {
        this.connected = connected;
        // The stream opens afresh whenever this tab is shown, and another may have made edits meanwhile.
        if (connected) this.ask(() => get("/editor")).catch(() => {});
        this.#changed();
      },
    });
  }

  /** Runs a request that answers as GET /editor does. They take turns, so each has the newest revision. */
  ask(request) {
    const turn = this.#queue.then(async () => {
      try {
        this.editor = await request();
        if (this.editor.notes.length) this.tell(this.editor.notes.join(" "));
      } catch (error) {
        if (error.status === 409) this.editor = await get("/editor");
        throw error;
      } finally {
        this.#changed();
      }
    });
    this.#queue = turn.catch(() => {});
    return turn;
  }

  revise(method, path, body) {
    return this.ask(() => send(method, path, { revision: this.table.revision, ...body }));
  }

  edit(edit) {
    return this.revise("POST", "/editor/edits", { edit });
  }

  /** Keeps the place in set-up. */
  note(changes) {
    const { name } = this.table;
    const progress = { ...this.table.progress, ...changes };
    this.table.progress = progress;
    this.#changed();
    return this.ask(async () => {
      await send("PUT", "/editor/progress", { name, ...progress });
      // An answer that came meanwhile holds the older progress, or even another table.
      if (this.table?.name === name) this.table.progress = progress;
      return { ...this.editor, notes: [] };
    });
  }

  finish(step) {
    return this.note({ done: [...new Set([...this.table.progress.done, step])] });
  }

  #see(state) {
    this.state = state;
    this.#changed();
  }
}
