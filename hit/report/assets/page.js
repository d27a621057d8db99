// Puts the page together, and keeps it in step with the address.

let testList;
let shownRuns = [];

function showTest(name) {
  hideTip();
  testList.show(name);
}

function update() {
  const runs = report.columns.map(shownRun);
  const isRebuilt =
    runs.some((run, index) => run !== shownRuns[index]) || !testList.hasEveryChosenFilter;
  if (isRebuilt) build((shownRuns = runs));
  testList.update();
  // A bar of a test's history chooses a run, and that test must stay in view.
  if (isRebuilt && !document.activeElement.matches("select")) testList.revealOpenTest();
}

function build(runs) {
  const focused = document.activeElement.id;
  testList = new TestList();
  const sections = [
    testList.element,
    findingsSection(runs),
    timelineSection(runs),
    benchmarksSection(runs),
    coverageSection(runs),
  ].filter(Boolean);
  hideTip();
  refilled(
    document.querySelector("main"),
    html(
      "header",
      {},
      heading(),
      sections.length > 1 && html("nav", {}, sections.map(sectionLink)),
    ),
    html("div", { class: "cards" }, report.columns.map(totalsCard)),
    sections,
  );
  if (focused) document.getElementById(focused)?.focus();
}

function sectionLink(section) {
  const title = section.querySelector("h2");
  return link(title.firstChild.textContent, () => {
    section.scrollIntoView();
    title.focus();
  });
}

const onPageKey = onKeys({ "/": () => testList.focusSearch(), Escape: hideTip });
addEventListener("keydown", (event) => event.target.matches("input") || onPageKey(event));
address.addEventListener("change", update);
address.addEventListener("arrival", () => testList.revealOpenTest());
document.body.append(tip);
update();
