// Puts the page together.

const testList = new TestList();
const showTest = (name) => testList.show(name);
document.getElementById("fallback").remove();
filled(document.querySelector("main"), {}, [
  heading(),
  html(
    "div",
    { class: "cards" },
    report.runs.map((run) => totalsCard(run, showTest)),
  ),
  testList.section,
  timelineSection(showTest),
  benchmarksSection(),
]);
