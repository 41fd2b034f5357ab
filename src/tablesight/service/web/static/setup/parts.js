// Small pieces that several views use.

import { button, fill, html } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { complain } from "../ui/toast.js";
import { verdict } from "../ui/verdicts.js";

const TONES = { good: "yes", fair: "close", poor: "no" };
const SPOKEN = { good: "Good: ", fair: "Could be better: ", poor: "A problem: " };

export function page(title, lead, ...children) {
  return html(
    "section",
    { class: "stack page" },
    html("h2", {}, title),
    lead && html("p", { class: "faint lead" }, lead),
    children,
  );
}

export function box(title, ...children) {
  return html("section", { class: "stack box" }, title && html("h3", {}, title), children);
}

export function stack(...children) {
  return html("div", { class: "stack" }, children);
}

export function hint(...words) {
  return html("p", { class: "faint" }, words);
}

export function folded(title, ...children) {
  return html("details", {}, html("summary", {}, title), stack(children));
}

export function go(view) {
  location.hash = view;
}

/** The button that leads to the next step. It ticks this one off, unless that `isUnfinished()`. */
export function onward(bench, step, next, label, isUnfinished = () => false) {
  const finish = () => {
    if (bench.contents && !isUnfinished()) bench.finish(step).catch(complain);
    go(next);
  };
  return button(label, finish, { class: "primary onward" });
}

/** A form that says, just above its buttons, why it wasn't taken. What was typed stays. */
export function form(submit, children, buttons, { repeatable = false } = {}) {
  const says = html("p", { class: "fault", role: "alert" });
  let busy = false;
  const onsubmit = async (event) => {
    event.preventDefault();
    if (busy && !repeatable) return;
    busy = true;
    fill(says);
    try {
      await submit();
    } catch (error) {
      fill(says, icon("warning"), error.message);
      says.scrollIntoView({ block: "nearest" });
    } finally {
      busy = false;
    }
  };
  const foot = html("div", { class: "stack foot" }, says, html("div", { class: "row" }, buttons));
  return html("form", { class: "stack", onsubmit }, children, foot);
}

export function submitButton(label, attributes = { class: "primary" }) {
  return html("button", attributes, label);
}

export function findingList(findings) {
  const item = ({ topic, verdict: how, text }) =>
    html(
      "li",
      {},
      verdict(TONES[how], [html("span", { class: "spoken" }, SPOKEN[how]), topic]),
      html("p", {}, text),
    );
  return html("ul", { class: "stack findings" }, findings.map(item));
}

export function counted(count, one, many = `${one}s`) {
  return `${count} ${count === 1 ? one : many}`;
}

export function lengthText(inches, units, digits = 2) {
  return `${Number((units === "cm" ? inches * 2.54 : inches).toFixed(digits))} ${units}`;
}

/** Calls `job` now, and again a while after each time that it ends. Gives the function that stops it. */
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
