/** The wheel, which only shows a result that has already been drawn. */

import { NO_SPIN } from "../game/names.js";
import { ballsOf } from "../game/table.js";
import { byId, svg } from "./dom.js";
import { painted } from "./paint.js";
import { drawSegments } from "./segments.js";

const SPIN_MS = 4200;
// Where nothing is animated, the boosted numbers still get a moment before the result.
const BOOST_PAUSE_MS = 1200;
const ROTOR_TURNS = 3;
// Lines between more segments than this would hide their tints.
const MOST_FRETS = 128;
const BALL_TURNS = [6, 5];
// Two balls in one pocket lie one behind the other.
const BALL_RADII = { alone: [143], together: [152, 134] };
// A ball keeps to the outer track, then drops and bounces into its pocket.
const BALL_PATH = {
  translate: ["0 0", "0 -68px", "0 -68px", "0 -2px", "0 -22px", "0 0", "0 -7px", "0 0", "0 0"],
  offset: [0, 0.04, 0.55, 0.68, 0.73, 0.79, 0.83, 0.87, 1],
};

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class Wheel {
  #table;
  #angle = 0;
  #result;
  /** The animations that the present spin waits for. */
  #animations = [];

  render({ state, phase }) {
    const { table, draw, history } = state;
    if (table !== this.#table) this.#layOut(table);
    for (const part of byId("rotor").querySelectorAll("[data-pocket]")) {
      part.classList.toggle("boosted", Object.hasOwn(draw?.boosts ?? {}, part.dataset.pocket));
    }
    // Another tab may pay the result while this wheel still turns.
    if (!draw) for (const animation of this.#animations) animation.finish();
    const result = draw?.spin ?? (phase === "respin" ? NO_SPIN : (history[0] ?? null));
    if (phase === "spinning" || result === this.#result) return;
    this.#turnTo(result);
    this.#showInHub(result);
  }

  /** Resolves when the wheel rests on the drawn result. */
  async spinTo({ spin, boosts }) {
    const from = this.#angle;
    this.#showInHub(null);
    if (reducedMotion.matches && Object.keys(boosts).length > 0) {
      await this.#waitFor([byId("wheel").animate(null, BOOST_PAUSE_MS)]);
    }
    this.#turnTo(spin);
    if (!reducedMotion.matches) await this.#animate(from);
    this.#showInHub(spin);
  }

  #layOut(table) {
    this.#table = table;
    this.#result = undefined;
    const { wedges, labels } = drawSegments(table);
    byId("pockets").replaceChildren(...wedges);
    byId("pocket-labels").replaceChildren(...labels);
    byId("wheel").classList.toggle("money", table.isMoneyWheel);
    byId("wheel").classList.toggle("fine", table.wheel.length > MOST_FRETS);
    // The pointer alone shows a money wheel's result.
    const length = table.isMoneyWheel && table.balls === 1 ? 0 : table.balls;
    const orbit = () => svg("g", {}, svg("circle", { class: "ball", r: 9 }));
    byId("orbits").replaceChildren(...Array.from({ length }, orbit));
  }

  async #animate(from) {
    const slowing = { duration: SPIN_MS, easing: "cubic-bezier(0.15, 0.45, 0.25, 1)" };
    const animations = [
      byId("rotor").animate({ rotate: [`${from + 360 * ROTOR_TURNS}deg`, `${this.#angle}deg`] }, slowing),
      ...[...byId("orbits").children].flatMap((orbit, ball) => [
        orbit.animate({ rotate: [`${-BALL_TURNS[ball]}turn`, orbit.style.rotate] }, slowing),
        orbit.firstChild.animate(BALL_PATH, SPIN_MS),
      ]),
    ];
    byId("wheel").classList.add("turning");
    await this.#waitFor(animations);
    byId("wheel").classList.remove("turning");
  }

  async #waitFor(animations) {
    this.#animations = animations;
    await Promise.allSettled(animations.map((animation) => animation.finished));
    this.#animations = [];
  }

  /** Puts the first ball's segment under the pointer, and any other ball in its own. */
  #turnTo(result) {
    const step = 360 / this.#table.wheel.length;
    const [first, second = first] = this.#restingPlaces(result);
    this.#result = result;
    this.#angle = -first * step;
    byId("rotor").style.rotate = `${this.#angle}deg`;
    const orbits = [...byId("orbits").children];
    const radii = orbits.length > 1 && first === second ? BALL_RADII.together : BALL_RADII.alone;
    for (const [ball, orbit] of orbits.entries()) {
      orbit.style.rotate = `${ball * (second - first) * step}deg`;
      orbit.firstChild.setAttribute("cy", -(radii[ball] ?? radii[0]));
    }
  }

  /** For each ball, the index of any segment of its pocket. A no-spin rests on the line between two. */
  #restingPlaces(result) {
    const { wheel } = this.#table;
    const anyOf = (indexes) => indexes[Math.floor(Math.random() * indexes.length)] ?? 0;
    const indexes = [...wheel.keys()];
    if (result === NO_SPIN) return [anyOf(indexes) + 0.5];
    return ballsOf(result ?? "").map((label) => anyOf(indexes.filter((at) => wheel[at].pocket === label)));
  }

  #showInHub(result) {
    const pockets = ballsOf(result ?? "").flatMap((label) => this.#table.pocket(label) ?? []);
    const discs = pockets.map((pocket, ball) => {
      const transform = pockets.length > 1 ? `translate(${ball ? 39 : -39} 0) scale(0.68)` : "";
      const label = svg("text", { "font-size": Math.min(66, 140 / pocket.pocket.length) }, pocket.pocket);
      return painted(svg("g", { transform }, svg("circle", { r: 58 }), label), pocket);
    });
    byId("hub").replaceChildren(...discs);
    byId("hub").classList.toggle("shown", discs.length > 0);
  }
}
