// Lists whatever a player could not read on the page as it now stands.
() => {
  const faults = [];
  const isVisible = (element) => element.checkVisibility({ visibilityProperty: true });
  const scrolls = (box) =>
    getComputedStyle(box).overflowY === "auto" && box.scrollHeight > box.clientHeight + 1;
  const boxes = [...document.querySelectorAll("body *")].filter((box) => isVisible(box) && scrolls(box));
  for (const box of boxes) {
    if (getComputedStyle(box).backgroundImage === "none") faults.push(`#${box.id} scrolls with no arrow`);
  }

  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { currentNode: node } = walker;
    const element = node.parentElement;
    // The labels of the wheel and of the cells are not amounts.
    const isLeftOut = element.closest("#wheel, .cell text:not(.caption), .unseen, option");
    if (!element.closest("header, #table") || isLeftOut || !isVisible(element)) continue;

    const pixels = parseFloat(getComputedStyle(element).fontSize) * (element.getScreenCTM?.().a ?? 1);
    if (/\d/.test(node.data) && pixels < 11) faults.push(`"${node.data}" is ${pixels.toFixed(1)} px high`);

    const edge = boxes.find((box) => box.contains(node))?.getBoundingClientRect().bottom;
    for (const { 0: word, index } of node.data.matchAll(/\w+/g)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      const [line, ...others] = range.getClientRects();
      if (others.length > 0) faults.push(`"${word}" is broken`);
      if (line.top + 1 < edge && edge < line.bottom - 1) faults.push(`"${word}" is sliced through`);
    }
  }

  for (const amount of document.querySelectorAll(".stack .amount")) {
    const inlay = amount.parentNode.querySelector(".inlay");
    if (amount.getBBox().width > inlay.getBBox().width)
      faults.push(`"${amount.textContent}" overflows its chip`);
  }
  return faults;
};
