// Lists the style sheets' rules that hide, so that a replay with no browser knows what a page shows.

function* styleRules(holder) {
  let rules = [];
  try { rules = holder.cssRules ?? []; } catch { /* a sheet from another origin cannot be read */ }
  for (const rule of rules) {
    const media = rule.media?.mediaText;
    if (media && !matchMedia(media).matches) continue;
    if (rule instanceof CSSStyleRule) yield rule;
    else yield* styleRules(rule.styleSheet ?? rule);
  }
}

const kindOf = (el) => [el.localName, ...el.classList].map((name) => CSS.escape(name)).join(".");

function isShown(el) {
  const style = getComputedStyle(el);
  return style.display !== "none" && style.visibility === "visible";
}

// Each selector, with the kinds of element that match it and that another rule shows.
function hiding() {
  const found = {};
  for (const sheet of document.styleSheets) {
    if (sheet.disabled || !matchMedia(sheet.media.mediaText).matches) continue;
    for (const { style, selectorText } of styleRules(sheet)) {
      if (style.display !== "none" && style.visibility !== "hidden") continue;
      const shown = [...document.querySelectorAll(selectorText)].filter(isShown);
      found[selectorText] = [...new Set(shown.map(kindOf))];
    }
  }
  return found;
}

Object.defineProperty(window, "__troddenHiding", { value: hiding });
