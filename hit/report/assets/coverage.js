// Which host and kernel lines ran. The files that miss most come first.

function coverageSection(runs) {
  // The runs of several GPUs are counted together, and so share one table.
  const alike = groupBy(
    runs.filter((run) => run.coverage),
    (run) => JSON.stringify(run.coverage),
  );
  const tables = [...alike.values()].map((group) => [
    report.runs.length > 1 && html("h3", {}, group.map((run) => run.title).join(", ")),
    coverageTable(group[0].coverage),
  ]);
  return (
    tables.length > 0 &&
    section("coverage", "Coverage", "lines that ran; a file opens to those that did not", tables)
  );
}

function coverageTable({ shares, files }) {
  const missed = (file) => file.host_missed.length + file.kernel_missed.length;
  const folder = commonFolder(files.map((each) => each.file));
  const row = (each) => {
    const cells = coverageCells(each.file.slice(folder.length), each.shares);
    return folded(html("summary", { class: "covered" }, cells), () => missedLines(each));
  };
  return [
    html(
      "div",
      { class: "covered total" },
      coverageCells(`All files${folder && ` in ${folder}`}`, shares),
    ),
    inBatches(
      html("div"),
      [...files].sort((a, b) => missed(b) - missed(a)),
      row,
      20,
    ),
  ];
}

function coverageCells(name, shares) {
  const cells = ["all", "host", "kernels"].map((side, index) => {
    const { ran, lines, percent } = shares[index];
    return html(
      "span",
      { class: "share" },
      html("span", {}, faint(`${side} `), percent || "-"),
      lines > 0 && faint(`${countText(ran)} of ${countText(lines)}`),
      lines > 0 && html("i", { style: `--share: ${(100 * ran) / lines}%` }),
    );
  });
  return [html("span", { class: "file" }, name), html("span", { class: "shares" }, cells)];
}

function missedLines(file) {
  const sides = [
    ["Host", file.host_ran, file.host_missed],
    ["Kernel", file.kernel_ran, file.kernel_missed],
  ].filter(([, , missed]) => missed.length);
  const lines = sides.map(([side, ran, missed]) =>
    html("p", {}, `${side} lines that never ran: `, html("code", {}, lineRanges(ran, missed))),
  );
  return html("div", { class: "detail" }, lines.length ? lines : "Every line ran.");
}

// A range goes on over lines that hold no code, and ends at one that ran.
function lineRanges(ran, missed) {
  const isMissed = new Set(missed);
  const ranges = [[]];
  for (const line of [...ran, ...missed].sort((a, b) => a - b)) {
    if (isMissed.has(line)) ranges.at(-1).push(line);
    else if (ranges.at(-1).length) ranges.push([]);
  }
  const text = (lines) => (lines.length > 1 ? `${lines[0]}–${lines.at(-1)}` : lines[0]);
  return ranges
    .filter((lines) => lines.length)
    .map(text)
    .join(", ");
}

function commonFolder(paths) {
  let folder = paths[0].replace(/[^/]*$/, "");
  while (!paths.every((path) => path.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
  return folder;
}
