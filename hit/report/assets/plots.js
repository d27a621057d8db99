// A plot of figures against size. Pointer and keys pick a point, and the tip gives its values.

const RING_RADIUS = 6;
const POINTER_REACH = 24;
const MARKERS = [
  "M-2.6 0a2.6 2.6 0 1 0 5.2 0a2.6 2.6 0 1 0-5.2 0",
  "M-2.4-2.4h4.8v4.8h-4.8z",
  "M0-3.6l3.3 5.8h-6.6z",
  "M0-3.6l3.2 3.6l-3.2 3.6l-3.2-3.6z",
  "M0 3.6l3.3-5.8h-6.6z",
  "M-1-3.6h2v2.6h2.6v2h-2.6v2.6h-2v-2.6h-2.6v-2h2.6z",
  "M3.6 0l-5.8 3.3v-6.6z",
  "M-3-3h6l-6 6h6z",
];

class Plot {
  #series;
  #current = null;
  #cursor = svg("circle", { class: "cursor", r: RING_RADIUS + 3, visibility: "hidden" });
  #canvas;

  constructor(figures) {
    const { test, unit } = figures[0];
    const x = sizeAxis(figures.map((figure) => figure.size));
    const y = valueAxis(
      figures.flatMap((f) => [f.median ?? f.before, f.before ?? f.median]),
      unit,
    );
    this.#series = [...groupBy(figures, (figure) => figure.series)].map(([name, own], index) => {
      const points = own
        .map((figure) => ({
          figure,
          x: x.at(figure.size),
          y: y.at(figure.median ?? figure.before),
        }))
        .sort((a, b) => a.x - b.x);
      const look = seriesLook(index);
      const shape = svg("g", { class: "series", style: look.style }, curve(points, y, look.marker));
      return { name, points, look, shape };
    });
    this.#canvas = svg(
      "svg",
      {
        viewBox: `0 0 ${PLOT.width} ${PLOT.height}`,
        tabindex: 0,
        role: "application",
        "aria-label": `${test}, ${unit} against size`,
        pointermove: (event) => this.#point(this.#pointAt(event)),
        pointerleave: () => this.#point(null),
        focus: () => this.#canvas.matches(":focus-visible") && this.#step(0, 0),
        blur: () => this.#point(null),
        keydown: onKeys({
          ArrowLeft: () => this.#step(0, -1),
          ArrowRight: () => this.#step(0, 1),
          ArrowUp: () => this.#step(-1, 0),
          ArrowDown: () => this.#step(1, 0),
        }),
      },
      plotAxes(x, y),
      this.#series.map((series) => series.shape),
      this.#cursor,
    );
    const legend = html(
      "p",
      { class: "legend" },
      this.#series.map((series) => this.#key(series)),
    );
    this.element = html("figure", {}, figureCaption(test, unit), this.#canvas, legend);
  }

  get #points() {
    return this.#series.flatMap((series) => series.points);
  }

  #key(series) {
    const { name, points, look } = series;
    const sample = svg(
      "svg",
      { viewBox: "-9 -5 18 10", style: look.style },
      svg("path", { class: "curve", d: "M-9 0h18" }),
      svg("path", { class: "marker", d: look.marker }),
    );
    const isGone = points.every((point) => point.figure.trend === "gone");
    const events = {
      pointerenter: () => this.#single(series),
      pointerleave: () => this.#single(null),
    };
    return html("span", events, sample, name, isGone && html("span", { class: "odd" }, " (gone)"));
  }

  #single(chosen) {
    for (const each of this.#series)
      each.shape.classList.toggle("dim", !!chosen && each !== chosen);
  }

  // Within a ring, its own point wins over any other that lies there.
  #pointAt(event) {
    const at = new DOMPoint(event.x, event.y).matrixTransform(
      this.#canvas.getScreenCTM().inverse(),
    );
    const distance = (point) => Math.hypot(point.x - at.x, point.y - at.y);
    const ringed = this.#points.filter((p) => ringTone(p.figure) && distance(p) <= RING_RADIUS + 2);
    const nearest = leastBy(ringed.length ? ringed : this.#points, distance);
    return distance(nearest) <= POINTER_REACH ? nearest : null;
  }

  #step(series, points) {
    const current = this.#current ?? leastBy(this.#points, (point) => figureRank(point.figure));
    const index = this.#series.findIndex((each) => each.points.includes(current));
    const next = this.#series.at((index + series) % this.#series.length).points;
    const nearest = series ? leastBy(next, (point) => Math.abs(point.x - current.x)) : current;
    this.#point(next[clamped(next.indexOf(nearest) + points, 0, next.length - 1)]);
  }

  #point(point) {
    this.#current = point;
    this.#single(this.#series.find((series) => series.points.includes(point)));
    this.#cursor.setAttribute("visibility", point ? "visible" : "hidden");
    if (!point) return hideTip();
    filled(this.#cursor, { cx: point.x, cy: point.y }, []);
    // A pointer cannot tell apart what lies on one spot, so the tip has them all.
    const isTwin = (other) =>
      other !== point &&
      Math.hypot(other.x - point.x, other.y - point.y) < 1.5 &&
      !ringTone(other.figure) === !ringTone(point.figure);
    const figures = [point, ...this.#points.filter(isTwin).slice(0, 5)].map((each) => each.figure);
    showTipAt(figures.map(figureText).join("\n\n"), this.#cursor);
  }
}

// Hues go round in steps that come close only after the marker and the lightness have changed.
function seriesLook(index) {
  const lightness = `calc(var(--series-lightness) + ${[0, 0.14, -0.12][Math.floor(index / 5) % 3]})`;
  const style = `color: oklch(${lightness} 0.15 ${(255 + 151 * index) % 360})`;
  return { style, marker: MARKERS[index % MARKERS.length] };
}

function curve(points, y, marker) {
  const line = (some, valueOf) => some.map((point) => `${point.x},${y.at(valueOf(point.figure))}`);
  const present = points.filter((point) => point.figure.trend !== "gone");
  const compared = points.filter((point) => point.figure.before !== undefined);
  const band = [
    ...line(present, (f) => f.median + f.deviation),
    ...line(present, (f) => f.median - f.deviation).reverse(),
  ];
  return [
    svg("polygon", { class: "noise", points: band.join(" ") }),
    compared.length > 0 &&
      svg("polyline", { class: "curve before", points: line(compared, (f) => f.before).join(" ") }),
    svg("polyline", { class: "curve", points: line(present, (f) => f.median).join(" ") }),
    present.map(({ x, y }) =>
      svg("path", { class: "marker", d: marker, transform: `translate(${x} ${y})` }),
    ),
    points
      .filter(({ figure }) => ringTone(figure))
      .map(({ figure, x, y }) =>
        svg("circle", { class: `ring ${ringTone(figure)}`, cx: x, cy: y, r: RING_RADIUS }),
      ),
  ];
}
