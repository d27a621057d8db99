// When each test ran, a lane for each device. Tests that shared one are stacked.

const TRACK_HEIGHT = 16;
const TALLEST_LANE = 96;

function timelineSection(showTest) {
  const timelines = report.runs.map((run) => timeline(run, showTest)).filter(Boolean);
  return (
    timelines.length > 0 &&
    html("section", { id: "timeline" }, html("h2", {}, "Timeline"), timelines)
  );
}

function timeline(run, showTest) {
  const tests = run.tests
    .filter((test) => test.started > 0 && test.seconds > 0)
    .sort((a, b) => a.started - b.started);
  if (!tests.length) return null;
  const start = tests[0].started;
  const length = extent(tests.map((test) => test.started - start + test.seconds))[1];
  const share = (seconds) => `${(100 * seconds) / length}%`;

  const stays = tests.flatMap((test) => laneNames(test).map((lane) => ({ lane, test })));
  const lanes = [...groupBy(stays, (stay) => stay.lane)].sort(([a], [b]) =>
    a.localeCompare(b, "en", { numeric: true }),
  );
  const rows = lanes.map(([name, group]) => {
    const tracks = stacked(group.map((stay) => stay.test));
    const height = Math.min(TRACK_HEIGHT, TALLEST_LANE / tracks.length);
    const bars = tracks.flatMap((track, level) =>
      track.map((test) =>
        svg(
          "rect",
          {
            class: toneOf(test.status),
            x: share(test.started - start),
            width: share(test.seconds),
            y: level * height,
            height,
            click: () => showTest(test.name),
          },
          svg("title", {}, `${test.name}\n${test.status}, ${secondsText(test.seconds)}`),
        ),
      ),
    );
    const isFailure = (bar) => bar.classList.contains("bad");
    bars.sort((a, b) => isFailure(a) - isFailure(b)); // Drawn last, a short failure still shows.
    return [
      html("span", { class: "lane" }, name),
      svg("svg", { height: tracks.length * height }, bars),
    ];
  });
  const ticks = roundTicks(0, length, 8).filter((tick) => tick < 0.95 * length);
  const axis = svg(
    "svg",
    { height: 14 },
    ticks.map((tick) => svg("text", { x: share(tick), y: 11 }, `╵${numberText(tick)} s`)),
  );
  return [
    report.runs.length > 1 && html("h3", {}, run.column),
    html("div", { class: "lanes" }, rows, html("span"), axis),
  ];
}

function laneNames(test) {
  const devices = test.devices.length ? test.devices.map((device) => `device ${device}`) : ["host"];
  return devices.map((device) => (test.runner ? `${test.runner}, ${device}` : device));
}

// Takes tests in the order of their starts, and returns tracks in which none overlap.
function stacked(tests) {
  const tracks = [];
  for (const test of tests) {
    const free = tracks.find(
      (track) => track.at(-1).started + track.at(-1).seconds <= test.started,
    );
    if (free) free.push(test);
    else tracks.push([test]);
  }
  return tracks;
}
