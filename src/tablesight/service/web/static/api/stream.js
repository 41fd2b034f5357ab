// The tab's one event stream. Browsers allow six connections to a host, so a hidden tab gives its own up.

import { address } from "./client.js";

const RETRY_MS = 1000;
/** Three missed heartbeats: a phone that slept can lose its stream without being told. */
const SILENCE_MS = 16000;

/** Every new stream starts with the whole state, so there is nothing else to catch up on. */
export function follow({ state, picture, connected }) {
  let stream;
  let timer;

  function close() {
    clearTimeout(timer);
    stream?.close();
  }

  function lost() {
    close();
    connected(false);
    timer = setTimeout(open, RETRY_MS);
  }

  function expectMore() {
    clearTimeout(timer);
    timer = setTimeout(lost, SILENCE_MS);
  }

  function open() {
    close();
    if (document.hidden) return;
    stream = new EventSource(address("/events"));
    stream.addEventListener("open", () => connected(true));
    stream.addEventListener("error", lost);
    stream.addEventListener("state", (event) => state(JSON.parse(event.data)));
    stream.addEventListener("picture", (event) => picture(JSON.parse(event.data)));
    for (const name of ["state", "picture", "heartbeat"]) stream.addEventListener(name, expectMore);
    expectMore();
  }

  document.addEventListener("visibilitychange", open);
  open();
}
