// When each test ran. It zooms and pans, by mouse, buttons or keys.

const SHORTEST_VIEW = 0.002;
const SHORTEST_DRAG = 6;

function timelineSection(runs) {
  const timelines = runs.filter((run) => run.started).map((run) => new Timeline(run).element);
  const note = "drag or Ctrl+wheel to zoom; keys: arrows, f for the next failure, Enter, + − 0";
  return timelines.length > 0 && section("timeline", "Timeline", note, timelines);
}

class Timeline {
  #run;
  #lanes;
  #inSight = new Set();
  #isAligned;
  #from;
  #span;
  #cursor = null;
  #axis = svg("svg", { class: "axis", height: 18 });
  #brush = html("div", { class: "brush", hidden: "" });
  #board = html("div", {
    class: "lanes board",
    tabindex: 0,
    role: "application",
    "aria-label": "Timeline",
    keydown: onKeys({
      ArrowLeft: () => this.#step(0, -1),
      ArrowRight: () => this.#step(0, 1),
      ArrowUp: () => this.#step(-1, 0),
      ArrowDown: () => this.#step(1, 0),
      f: () => this.#stepToFailure(),
      Enter: () => this.#cursor && showTest(this.#cursorTest.name),
      "+": () => this.#zoom(2),
      "=": () => this.#zoom(2),
      "-": () => this.#zoom(1 / 2),
      0: () => this.#reset(),
    }),
    focus: () => this.#board.matches(":focus-visible") && this.#step(0, 0),
    blur: hideTip,
    wheel: (event) => this.#onWheel(event),
    pointerdown: (event) => this.#startDrag(event),
  });

  constructor(run) {
    this.#run = run;
    this.#lanes = lanesOf(run);
    // On the clock, shards that start far apart would be slivers.
    this.#isAligned = this.#length(false) > 1.5 * this.#length(true);
    const watcher = new IntersectionObserver((seen) => this.#onSight(seen), { root: this.#board });
    for (const lane of this.#lanes) {
      const delay = lane.origin - run.started;
      const label = [html("span", {}, lane.name), delay >= 1 && faint(` +${durationText(delay)}`)];
      lane.canvas = svg("svg", { height: lane.height });
      this.#board.append(html("span", { class: "lane" }, label), lane.canvas);
      watcher.observe(lane.canvas);
    }
    const longestLabel = extent(
      [...this.#board.children].map((each) => each.textContent.length),
    )[1];
    this.element = html(
      "div",
      { class: "timeline", style: `--label-width: ${0.85 * Math.min(longestLabel, 48) + 2}ch` },
      this.#controls(),
      html("div", { class: "chart" }, this.#board, this.#brush),
      html("div", { class: "lanes" }, html("span"), this.#axis),
    );
    this.#reset();
    new ResizeObserver(() => this.#draw()).observe(this.#axis);
  }

  #controls() {
    const button = (text, label, click) =>
      html("button", { "aria-label": label, title: label, click }, text);
    const box = html("input", { type: "checkbox" });
    box.checked = this.#isAligned;
    box.addEventListener("change", () => {
      this.#isAligned = box.checked;
      this.#reset();
    });
    return html(
      "div",
      { class: "controls" },
      html("h3", {}, report.runs.length > 1 && this.#run.title),
      this.#lanes.some((lane) => lane.origin > this.#run.started) &&
        html("label", {}, box, " Align starts"),
      button("‹", "Earlier", () => this.#view(this.#from - this.#span / 2, this.#span)),
      button("›", "Later", () => this.#view(this.#from + this.#span / 2, this.#span)),
      button("−", "Zoom out", () => this.#zoom(1 / 2)),
      button("+", "Zoom in", () => this.#zoom(2)),
      button("All", "Show all", () => this.#reset()),
    );
  }

  get #cursorTest() {
    return this.#cursor.lane.tests[this.#cursor.index];
  }

  get #width() {
    return this.#axis.clientWidth;
  }

  #originOf(lane, isAligned = this.#isAligned) {
    return isAligned ? lane.origin : this.#run.started;
  }

  #length(isAligned = this.#isAligned) {
    const ends = this.#lanes.map((lane) => lane.end - this.#originOf(lane, isAligned));
    return 1.01 * Math.max(extent(ends)[1], SHORTEST_VIEW);
  }

  #timeAt(x) {
    return this.#from + (this.#span * (x - this.#axis.getBoundingClientRect().left)) / this.#width;
  }

  #reset() {
    this.#view(0, Infinity);
  }

  #view(from, span) {
    this.#span = clamped(span, SHORTEST_VIEW, this.#length());
    this.#from = clamped(from, 0, this.#length() - this.#span);
    hideTip();
    this.#draw();
  }

  // The time `around` keeps its place. By default it is the cursor's, or the middle.
  #zoom(factor, around = this.#cursorTime() ?? this.#from + this.#span / 2) {
    const span = Math.max(this.#span / factor, SHORTEST_VIEW);
    this.#view(around - ((around - this.#from) * span) / this.#span, span);
  }

  // Null unless the cursor is in view.
  #cursorTime() {
    const time = this.#cursor && this.#cursorTest.started - this.#originOf(this.#cursor.lane);
    return this.#cursor && time >= this.#from && time <= this.#from + this.#span ? time : null;
  }

  #onWheel(event) {
    const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
    if (event.ctrlKey || event.metaKey) {
      this.#zoom(2 ** clamped(-event.deltaY / 60, -1, 1), this.#timeAt(event.x));
    } else if (Math.abs(sideways) >= Math.abs(event.deltaY)) {
      this.#view(this.#from + (this.#span * sideways) / this.#width, this.#span);
    } else return;
    event.preventDefault();
  }

  #startDrag(start) {
    if (start.button || start.pointerType === "touch" || !start.target.closest("svg")) return;
    const drag = new AbortController();
    const rangeOf = (event) => [start.x, event.x].sort((a, b) => a - b);
    const move = (event) => {
      const [left, right] = rangeOf(event);
      this.#brush.hidden = right - left < SHORTEST_DRAG;
      this.#brush.style.left = `${left - this.#board.getBoundingClientRect().left}px`;
      this.#brush.style.width = `${right - left}px`;
    };
    const end = (event) => {
      drag.abort();
      const [from, to] = rangeOf(event).map((x) => this.#timeAt(x));
      if (!this.#brush.hidden) this.#view(from, to - from);
      this.#brush.hidden = true;
    };
    addEventListener("pointermove", move, { signal: drag.signal });
    addEventListener("pointerup", end, { signal: drag.signal });
  }

  #step(lanes, tests) {
    if (!this.#cursor) return this.#point(this.#lanes[0], 0);
    const { lane: before, index } = this.#cursor;
    const lane = this.#lanes[this.#lanes.indexOf(before) + lanes] ?? before;
    if (lane === before) return this.#point(lane, clamped(index + tests, 0, lane.tests.length - 1));
    const time = this.#cursorTest.started - this.#originOf(before) + this.#originOf(lane);
    const nearest = leastBy(lane.tests, (test) => Math.abs(test.started - time));
    this.#point(lane, lane.tests.indexOf(nearest));
  }

  #stepToFailure() {
    const places = this.#lanes.flatMap((lane) =>
      lane.tests.map((test, index) => ({ lane, index, test })),
    );
    const here = places.findIndex(
      (p) => p.lane === this.#cursor?.lane && p.index === this.#cursor.index,
    );
    const next = [...places.slice(here + 1), ...places].find(({ test }) => fails(test));
    if (next) this.#point(next.lane, next.index);
  }

  #point(lane, index) {
    this.#cursor = { lane, index };
    this.#inSight.add(lane);
    const centred = this.#cursorTest.started - this.#originOf(lane) - this.#span / 2;
    this.#view(this.#cursorTime() === null ? centred : this.#from, this.#span);
    lane.canvas.scrollIntoView({ block: "nearest" });
    showTipAt(testsText([this.#cursorTest]), lane.canvas.querySelector(".cursor"));
  }

  // Only lanes in sight are drawn, as a run may have thousands.
  #onSight(seen) {
    const lanes = new Map(this.#lanes.map((lane) => [lane.canvas, lane]));
    for (const { target, isIntersecting } of seen) {
      const lane = lanes.get(target);
      if (isIntersecting) this.#drawLane(lane);
      this.#inSight[isIntersecting ? "add" : "delete"](lane);
    }
  }

  #draw() {
    if (!this.#width) return;
    for (const lane of this.#inSight) this.#drawLane(lane);
    refilled(this.#axis, timeTicks(this.#from, this.#span, this.#width));
  }

  #drawLane(lane) {
    const [origin, width] = [this.#originOf(lane), this.#width];
    const xOf = (time) => (width * (time - origin - this.#from)) / this.#span;
    const actions = (tests) => ({
      pointermove: (event) => showTip(testsText(tests), event.x, event.y),
      pointerleave: hideTip,
      click: (event) => {
        if (tests.length === 1) return showTest(tests[0].name);
        this.#zoom(
          8,
          event.target.matches("rect") ? this.#timeAt(event.x) : tests[0].started - origin,
        );
      },
    });
    const cursor = this.#cursor?.lane === lane && barOf(lane, this.#cursor.index, xOf, width);
    refilled(
      lane.canvas,
      laneShapes(lane, xOf, width, actions),
      cursor && barShape(cursor, { class: "cursor" }),
    );
  }
}

function testsText(tests) {
  const [{ name, status, seconds = 0, reason }] = tests;
  if (tests.length === 1)
    return [name, `${status}, ${secondsText(seconds)}`, reason].filter(Boolean).join("\n");
  const names = tests.slice(0, 5).map((test) => `${test.name}: ${test.status}`);
  return [
    `${countText(tests.length, "test")}; click to zoom in`,
    ...names,
    ...(tests[5] ? ["…"] : []),
  ].join("\n");
}
