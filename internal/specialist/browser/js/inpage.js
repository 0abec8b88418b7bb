// Functions that run inside the page. Each is sent as text, so none may use anything outside itself.
'use strict';

/** @typedef {(element: Element) => string} Describe */

/** @type {Describe} */
const describe = element => {
  const mark = element.id ? `#${element.id}` : element.classList.length ? `.${element.classList[0]}` : '';
  const text = (element.textContent ?? '').trim().replace(/\s+/g, ' ').slice(0, 40);
  return element.localName + mark + (text ? ` "${text}"` : '');
};

const overview = () => {
  const body = document.body ?? document.documentElement;
  const shown = [...body.querySelectorAll('*')].some(
    element => element.shadowRoot || element.matches('img,svg,canvas,video,iframe,input,button,select,textarea'));
  return { blank: !shown && !body.innerText?.trim(), direction: getComputedStyle(body).direction };
};

/** @param {string[]} selectors */
const boxes = selectors => selectors.map(selector => [...document.querySelectorAll(selector)].map(element => {
  const box = element.getBoundingClientRect();
  return [box.x + scrollX, box.y + scrollY, box.width, box.height].map(Math.round);
}));

/** Lists what moves for more than five seconds although reduced motion is asked for. @param {Describe} name */
const motion = name => ({
  moving: document.getAnimations().flatMap(({ effect, playState }) =>
    playState === 'running' && effect instanceof KeyframeEffect && effect.target && Number(effect.getComputedTiming().endTime) > 5000
      ? [name(effect.target)] : []),
});

/** Follows the focus, and notes whether each stop looks any different when it has it. @param {Describe} name */
const watchFocus = name => {
  /** @param {Element} element */
  const look = element => [element, element.parentElement, element.nextElementSibling, element.firstElementChild]
    .flatMap(near => near ? [null, '::before', '::after'].map(part => getComputedStyle(near, part)) : [])
    .map(s => [s.outlineStyle === 'none' || s.outlineWidth === '0px' ? '' : s.outline,
      s.boxShadow, s.border, s.borderBottom, s.background, s.color, s.textDecoration, s.opacity, s.transform, s.fontWeight].join())
    .join();
  /** @param {Element} element */
  const shown = element => element.checkVisibility({ visibilityProperty: true }) && !element.closest('[inert]');
  const focusable = 'a[href],button,input,select,textarea,summary,[tabindex],[contenteditable]';
  const unfocused = new Map([...document.querySelectorAll(focusable)].filter(e => e !== document.activeElement).map(e => [e, look(e)]));
  /** @type {Map<Element, boolean>} */
  const stops = new Map();
  return {
    step() {
      const element = document.activeElement;
      if (!element || element === document.body) return 'left';
      if (stops.has(element)) return element.shadowRoot || element.localName === 'iframe' ? 'frame' : 'again';
      for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
      stops.set(element, unfocused.get(element) !== look(element) || element.matches('textarea,input:read-write,[contenteditable]'));
      return 'new';
    },
    summary: () => ({
      stops: [...stops].map(([element, visible]) => ({ element: name(element), focus_visible: visible })),
      last: document.activeElement ? name(document.activeElement) : '',
      modal: Boolean(document.activeElement?.closest(':modal,[aria-modal=true]')),
      mouse_only: [...document.querySelectorAll('[onclick],[role=button],[role=link]')]
        .filter(e => shown(e) && e !== document.body && !e.closest(`${focusable},label,[aria-disabled=true]`) && !e.querySelector(focusable))
        .map(name),
    }),
  };
};

/** Finds texts that their boxes cut off, then again with each text 40% longer. @param {Describe} name */
const stretch = name => {
  const cutOff = () => [...document.body.querySelectorAll('*')].filter(element => {
    const { overflowX, overflowY, textOverflow } = getComputedStyle(element);
    const hasText = [...element.childNodes].some(node => node instanceof Text && node.data.trim());
    // A box of one pixel holds text that is meant for screen readers.
    return hasText && element.clientWidth > 1 && textOverflow !== 'ellipsis' &&
      (/hidden|clip/.test(overflowX) && element.scrollWidth > element.clientWidth + 1 ||
        /hidden|clip/.test(overflowY) && element.scrollHeight > element.clientHeight + 1);
  });
  const names = new Map([...document.body.querySelectorAll('*')].map(element => [element, name(element)]));
  const before = cutOff();
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node instanceof Text; node = walker.nextNode()) {
    const text = node.data.trim();
    if (/\p{L}/u.test(text) && !node.parentElement?.closest('script,style,[translate=no]')) node.data = text + text.slice(0, Math.ceil(text.length * 0.4));
  }
  return { cut: before.map(e => names.get(e)), cut_longer: cutOff().filter(e => !before.includes(e)).map(e => names.get(e)) };
};

module.exports = { describe, overview, boxes, motion, watchFocus, stretch };
