// A test's output, opened at what the search found, or else at the failure.

const MOST_MARKS_OF_A_WORD = 500;
// The first pattern is how compilers, test frameworks and the sanitizers complain.
const COMPLAINTS = [
  /(?:^|[:)] )(?:fatal |runtime )?error:|: Failure$|FAILED|Assertion .{0,500}failed|^hit-sanitizer: |^=+ (?:Invalid|Error|Uninitialized)/m,
  /(?<!\b(?:0|no|max|mean|abs|relative) )\b(?:errors?|fail(?:s|ed|ure)?|mismatch(?:es)?|fault|abort(?:ed)?)\b(?!\s*[:=]\s*0(?![\w.]))/i,
];

// `patterns` are the search's, and `failure` is the range of the line to blame, if any.
function outputView(text, patterns, failure = null) {
  const found = patterns.map((pattern) => rangesOf(pattern, text));
  const { nodes, marks } = marked(text, [...found.flat(), ...(failure ? [failure] : [])]);
  const view = html("pre", { tabindex: 0 }, nodes);
  // The rarest word says most about where to look.
  const [start] = leastBy(found, (ranges) => ranges.length) ?? [failure];
  let current = Math.max(
    0,
    marks.findIndex((mark) => mark.to > start?.from),
  );
  const place = faint(" ");
  const go = (step) => {
    marks[current].node.classList.remove("current");
    current = (current + step + marks.length) % marks.length;
    const { node } = marks[current];
    node.classList.add("current");
    view.scrollTop = node.offsetTop - view.clientHeight / 3;
    const isPartial = found.some((ranges) => ranges.length === MOST_MARKS_OF_A_WORD);
    place.textContent = `highlight ${current + 1} of ${isPartial ? "the first " : ""}${marks.length}`;
  };
  if (marks.length) whenLaidOut(view, () => go(0));
  const steps = [place, link("Previous", () => go(-1)), link("Next", () => go(1))];
  return [view, marks.length > 1 && html("p", { class: "steps" }, steps)];
}

// The line with the reason, or the first complaint, or else the last line.
function failureIn({ output, reason = "" }) {
  const clues = reason.length > 8 && output.includes(reason) ? [output.indexOf(reason)] : [];
  clues.push(...COMPLAINTS.map((pattern) => output.search(pattern)), output.trimEnd().length - 1);
  const index = clues.find((each) => each >= 0);
  if (index === undefined) return null;
  const end = output.indexOf("\n", index);
  const from = output.lastIndexOf("\n", index) + 1;
  return { from, to: end < 0 ? output.length : end, kind: "failure" };
}

function rangesOf(pattern, text) {
  const ranges = [];
  for (const match of text.matchAll(new RegExp(pattern, "gi"))) {
    const range = { from: match.index, to: match.index + match[0].length, kind: "match" };
    if (ranges.push(range) === MOST_MARKS_OF_A_WORD) break;
  }
  return ranges;
}

// Where a match lies within the failure's line, only the match is marked.
function marked(text, ranges) {
  const isCovered = ({ from, to, kind }) =>
    kind === "failure" && ranges.some((r) => r.kind === "match" && r.from < to && r.to > from);
  const [nodes, marks] = [[], []];
  let done = 0;
  for (const { from, to, kind } of ranges
    .filter((r) => !isCovered(r))
    .sort((a, b) => a.from - b.from)) {
    if (from < done) continue;
    const node = html("mark", { class: kind }, text.slice(from, to));
    nodes.push(text.slice(done, from), node);
    marks.push({ node, to });
    done = to;
  }
  return { nodes: [...nodes, text.slice(done)], marks };
}

function whenLaidOut(node, action) {
  const watcher = new ResizeObserver(() => {
    if (!node.clientHeight) return;
    watcher.disconnect();
    action();
  });
  watcher.observe(node);
}

// A short piece of the line around the first match.
function excerpt(text, patterns) {
  const [{ from, to }] = leastBy(
    patterns.map((pattern) => rangesOf(pattern, text)),
    (r) => r.length,
  );
  const before = text
    .slice(Math.max(0, from - 30), from)
    .split("\n")
    .at(-1);
  const [after] = text.slice(to, to + 200).split("\n");
  return [
    before.length === 30 && "…",
    before,
    html("mark", { class: "match" }, text.slice(from, to)),
    after,
  ];
}
