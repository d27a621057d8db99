// Lays a run's tests out in lanes, one for each device of each shard, and draws a lane.

const LONGEST_PAUSE = 600;
const MOST_TRACKS = 128;
const TRACK_HEIGHT = { least: 2, most: 16, ofAll: 128 };
const NARROWEST_BAR = 4;
const PIN = { width: 9, height: 16, mostSideBySide: 3 };

// A lane's `origin` is when its shard began, or resumed after a long pause.
function lanesOf(run) {
  const tests = run.tests.filter((test) => test.started).sort((a, b) => a.started - b.started);
  const lanes = [...groupBy(tests, (test) => test.runner).values()]
    .flatMap(spellsOf)
    .flatMap((spell) => {
      const stays = gathered(spell, (test) => laneNames(test).map((name) => ({ name, test })));
      return [...groupBy(stays, (stay) => stay.name)].map(([name, group]) => {
        const tests = group.map((stay) => stay.test);
        const end = extent(tests.map(endOf))[1];
        return { name, tests, origin: spell[0].started, end, ...stacked(tests) };
      });
    });
  const byName = new Intl.Collator("en", { numeric: true }).compare;
  return lanes.sort((a, b) => byName(a.name, b.name));
}

function endOf(test) {
  return test.started + (test.seconds ?? 0);
}

function spellsOf(tests) {
  const pause = Math.max(LONGEST_PAUSE, (tests.at(-1).started - tests[0].started) / 20);
  const spells = [];
  let end = -Infinity;
  for (const test of tests) {
    if (test.started - end > pause) spells.push([]);
    spells.at(-1).push(test);
    end = Math.max(end, endOf(test));
  }
  return spells;
}

function laneNames({ devices, runner }) {
  const names = devices?.map((device) => `device ${device}`) ?? ["host"];
  return names.map((name) => (runner ? `${runner}, ${name}` : name));
}

// Takes tests in the order of their starts, and gives each the first track that is free.
function stacked(tests) {
  const ends = [];
  const tracks = tests.map((test, index) => {
    const free = ends.findIndex((end) => end <= test.started + 1e-4); // Sums of times are inexact.
    const track = free >= 0 ? free : ends.length < MOST_TRACKS ? ends.length : index % MOST_TRACKS;
    ends[track] = endOf(test);
    return track;
  });
  const trackHeight = clamped(
    TRACK_HEIGHT.ofAll / ends.length,
    TRACK_HEIGHT.least,
    TRACK_HEIGHT.most,
  );
  const top = tests.some(fails) ? PIN.height : 0;
  return { tracks, trackHeight, top, height: top + ends.length * trackHeight };
}

// `xOf` turns a time into pixels. `actions` gives the attributes for a shape that holds some tests.
function laneShapes(lane, xOf, width, actions) {
  const bars = lane.tests
    .map((test, index) => barOf(lane, index, xOf, width))
    .filter((bar) => bar.right >= 0 && bar.left <= width);
  const blocks = joined(bars).sort((a, b) => (a.tone === "bad") - (b.tone === "bad"));
  return [
    blocks.map((block) => barShape(block, { class: block.tone, ...actions(block.tests) })),
    pins(
      bars.filter((bar) => bar.tone === "bad"),
      width,
      actions,
    ),
  ];
}

function barOf(lane, index, xOf, width) {
  const test = lane.tests[index];
  return {
    tests: [test],
    tone: toneOf(test.status),
    left: Math.max(xOf(test.started), -NARROWEST_BAR),
    right: Math.min(xOf(endOf(test)), width + NARROWEST_BAR),
    y: lane.top + lane.tracks[index] * lane.trackHeight,
    height: lane.trackHeight,
  };
}

function barShape({ left, right, y, height }, attributes) {
  return svg("rect", {
    x: left,
    width: Math.max(right - left, NARROWEST_BAR),
    y,
    height,
    ...attributes,
  });
}

// Bars too narrow to point at join their like, so the shapes are few however many tests ran.
function joined(bars) {
  const [blocks, growing] = [[], new Map()];
  for (const bar of bars) {
    const key = `${bar.y} ${bar.tone}`;
    const block = growing.get(key);
    if (bar.right - bar.left >= NARROWEST_BAR) {
      blocks.push(bar);
      growing.delete(key);
    } else if (block && bar.left - block.right < 2) {
      block.right = Math.max(block.right, bar.right);
      block.tests.push(...bar.tests);
    } else {
      blocks.push({ ...bar, tests: [...bar.tests] });
      growing.set(key, blocks.at(-1));
    }
  }
  return blocks;
}

// Each failure has a pin above the lane. Close ones stand side by side, and a crowd is counted.
function pins(failures, width, actions) {
  const room = PIN.width * PIN.mostSideBySide;
  const crowds = [];
  for (const { left, right, tests } of failures) {
    const x = clamped(left - (right - left < PIN.width ? PIN.width / 2 - 1 : 0), 0, width - room);
    if (!crowds.length || x >= crowds.at(-1).x + room + 1) crowds.push({ x, tests: [] });
    crowds.at(-1).tests.push(...tests);
  }
  return crowds.map(({ x, tests }) =>
    tests.length > PIN.mostSideBySide
      ? svg(
          "g",
          { class: "crowd bad", ...actions(tests) },
          svg("path", { d: `M${x} 1h${room}v13h${-room}z` }),
          svg("text", { x: x + room / 2, y: 11.5 }, tests.length > 999 ? "1k+" : `${tests.length}`),
        )
      : tests.map((test, index) =>
          svg("path", {
            class: "pin bad",
            d: `M${x + index * PIN.width} 4h8l-4 10z`,
            ...actions([test]),
          }),
        ),
  );
}
