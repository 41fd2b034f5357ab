"""Checks of whatever a page is showing: by axe, and by walking it with the Tab key."""

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import Page

_AXE = """async () => {
    const scope = document.querySelector("dialog:modal") ?? document;
    const {violations} = await axe.run(scope, {resultTypes: ["violations"]});
    const said = (fault, node) => `${fault.id}: ${node.html.slice(0, 120)}: ${node.failureSummary}`;
    const wide = scope.scrollWidth > scope.clientWidth ? ["The dialog is wider than its frame"] : [];
    return [...violations.flatMap((fault) => fault.nodes.map((node) => said(fault, node))), ...wide];
}"""

# Notes each control that takes the focus, and whether that can be seen. Redrawn controls have new elements,
# so each is known by its markup's words.
_WATCH = """() => {
    const scope = document.querySelector("dialog:modal") ?? document.body;
    const words = (element) => element.type === "radio" ? element.name
        : element.ariaLabel ?? element.labels?.[0]?.textContent ?? element.textContent;
    const called = (element) => `<${element.localName}> ${words(element).trim().slice(0, 60)}`;
    const controls = "a[href], button, input, select, textarea, summary, [role=button], [role=application]";
    const pointedAt = (element) => getComputedStyle(element).cursor === "pointer"
        && !element.closest(`${controls}, label`);
    const wanted = () => [...scope.querySelectorAll("*")]
        .filter((each) => each.matches(controls) || pointedAt(each))
        .filter((each) => each.checkVisibility({visibilityProperty: true}) && !each.disabled)
        .map(called);
    const before = wanted(), reached = new Set(), unmarked = new Set();
    scope.addEventListener("keyup", () => {
        const element = document.activeElement, style = getComputedStyle(element);
        reached.add(called(element));
        if (element.matches(controls) && style.outlineStyle === "none") unmarked.add(called(element));
    });
    const left = () => wanted().filter((each) => before.includes(each) && !reached.has(each));
    window.keyboardFaults = () => [
        ...left().map((each) => `Tab never reaches ${each}`),
        ...[...unmarked].map((each) => `The focus can't be seen on ${each}`),
    ];
    // From the top, since the way round through the browser's own controls takes no fixed number of Tabs.
    scope.tabIndex = -1;
    scope.focus();
    return before.length + scope.querySelectorAll("[tabindex='0']").length;
}"""
_SPARE_TABS = 4


def faults_of(page: Page) -> list[str]:
    if page.evaluate("typeof axe") == "undefined":
        page.evaluate(AXE_SCRIPT)
    faults = page.evaluate(_AXE)
    if page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]:
        faults.append("The page is wider than the screen")
    return faults


def keyboard_faults_of(page: Page) -> list[str]:
    for _ in range(page.evaluate(_WATCH) + _SPARE_TABS):
        page.keyboard.press("Tab")
    return page.evaluate("keyboardFaults()")
