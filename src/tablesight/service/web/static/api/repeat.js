/** Calls `job` at once, and `pause` ms after each end, while the tab is shown. Gives what stops it. */
export function repeat(job, pause) {
  let timer;
  let stopped = false;
  const run = async () => {
    if (!document.hidden) await job();
    if (!stopped) timer = setTimeout(run, pause);
  };
  run();
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
