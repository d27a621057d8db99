// The tests' figures: a plot against size for each test and unit, and a table of the rest.

const TREND_TONES = { worse: "bad", "not judged": "odd", gone: "odd", better: "good" };

function benchmarksSection(runs) {
  const areSeveral = runs.filter((run) => run.figures.length).length > 1;
  const figures = runs.flatMap((run) =>
    run.figures.map((figure) => ({
      ...figure,
      series: areSeveral ? `${figure.name}, ${run.title}` : figure.name,
    })),
  );
  const keyOf = ({ size, unit, test }) =>
    JSON.stringify(size === null ? [1, test] : [0, unit, test]);
  const groups = [...groupBy(figures, keyOf)]
    .map(([key, group]) => ({ key, group, rank: extent(group.map(figureRank))[0] }))
    .sort((a, b) => a.rank - b.rank || (a.key < b.key ? -1 : 1));
  const make = ({ group }) =>
    group[0].size === null ? figureTable(group) : new Plot(group).element;
  const rings =
    "; dashes are the baseline, rings a change beyond noise, dotted rings not judged or gone";
  const note = `medians ± deviation${figures.some((figure) => figure.trend) ? rings : ""}`;
  const plots = inBatches(html("div", { class: "plots" }), groups, make, 30);
  return groups.length > 0 && section("benchmarks", "Benchmarks", note, plots);
}

function ringTone(figure) {
  return TREND_TONES[figure.trend];
}

// The worst comes first.
function figureRank(figure) {
  return TONES.indexOf(ringTone(figure) ?? "idle");
}

function figureTable(figures) {
  const row = (figure) =>
    html(
      "tr",
      {},
      html("td", {}, figure.series),
      html("td", {}, valueText(figure)),
      figure.trend &&
        html(
          "td",
          { class: ringTone(figure) ?? "faint", ...withTip(figureText(figure)) },
          [figure.percent, ringTone(figure) && figure.trend].filter(Boolean).join(" "),
        ),
    );
  const rows = [...groupBy(figures, (figure) => figure.name).values()].flat();
  return html(
    "figure",
    {},
    figureCaption(figures[0].test),
    inBatches(html("table"), rows, row, 100),
  );
}

function figureCaption(test, unit) {
  return html("figcaption", {}, testLink(test), " ", faint(unit));
}

function figureText(figure) {
  const { series, size, before, percent, trend, doubt } = figure;
  const title = series + (size === null ? "" : ` at ${sizeText(size)}`);
  const change = `${percent ? `${percent}${before ? ` from ${numberText(before)}` : ""}: ` : ""}${trend}`;
  return [title, valueText(figure), trend && change, doubt].filter(Boolean).join("\n");
}

function valueText({ median, deviation, before, unit, trend }) {
  if (trend === "gone") return `was ${numberText(before)} ${unit}`;
  const spread = deviation === null ? "" : ` ± ${numberText(deviation)}`;
  return `${numberText(median)}${spread} ${unit}`;
}
