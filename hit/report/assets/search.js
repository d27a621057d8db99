// Finds words and "whole phrases" in tests, whatever their case.

class Search {
  constructor(query) {
    const terms = [...query.matchAll(/"([^"]+)"?|[^\s"]\S*/g)].map((term) => term[1] ?? term[0]);
    this.terms = terms.map(literalPattern);
    this.whole = literalPattern(terms.join(" "));
  }

  get isEmpty() {
    return !this.terms.length;
  }

  finds(test, runs) {
    const texts = gathered(resultsIn(test, runs), searchedTexts);
    return this.terms.every(
      (term) => term.test(test.name) || texts.some((text) => term.test(text)),
    );
  }

  // What to point out in a test's text: the words as they were typed, if it has them so.
  patternsFor(text, name) {
    if (this.isEmpty) return [];
    if (this.whole.test(text)) return [this.whole];
    return this.terms.filter((term) => term.test(text) && !term.test(name));
  }
}

function literalPattern(text) {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
}

function searchedTexts({ reason, output, findings = [], suppressed = [] }) {
  const found = gathered(findings, ({ text, summary, file }) => [text, summary, file]);
  return [reason, output, ...found, ...suppressed].filter(Boolean);
}
