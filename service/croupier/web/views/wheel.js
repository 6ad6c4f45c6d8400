/** The wheel. It only shows a result that has already been drawn. */

import { NO_SPIN } from "../game/names.js";
import { byId, svg } from "./dom.js";

const RADII = { numbers: 178, rim: 196 };
const SPIN_MS = 4200;
// With no animation, the boosted numbers still get a moment before the result.
const BOOST_PAUSE_MS = 1200;
const ROTOR_TURNS = 3;
const BALL_TURNS = 6;
// The ball keeps to the outer track, then drops and bounces into its pocket.
const BALL_PATH = {
  translate: ["0 0", "0 -68px", "0 -68px", "0 -2px", "0 -22px", "0 0", "0 -7px", "0 0", "0 0"],
  offset: [0, 0.04, 0.55, 0.68, 0.73, 0.79, 0.83, 0.87, 1],
};

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class Wheel {
  #table;
  #angle = 0;
  #result;

  render({ state, phase }) {
    const { table, draw, history } = state;
    if (table !== this.#table) {
      this.#table = table;
      this.#result = undefined;
      byId("pockets").replaceChildren(...table.wheel.map((pocket, index) => this.#drawPocket(pocket, index)));
    }
    for (const [index, { pocket }] of table.wheel.entries()) {
      byId("pockets").children[index].classList.toggle("boosted", Object.hasOwn(draw?.boosts ?? {}, pocket));
    }
    const result = draw?.spin ?? (phase === "respin" ? NO_SPIN : (history[0] ?? null));
    if (phase === "spinning" || result === this.#result) return;
    this.#turnTo(result);
    this.#showInHub(result);
  }

  /** Resolves when the wheel rests on the drawn result. */
  async spinTo({ spin, boosts }) {
    const from = this.#angle;
    this.#showInHub(null);
    byId("wheel").scrollIntoView({ block: "nearest", behavior: reducedMotion.matches ? "auto" : "smooth" });
    if (reducedMotion.matches && Object.keys(boosts).length > 0) {
      await byId("wheel").animate(null, BOOST_PAUSE_MS).finished;
    }
    this.#turnTo(spin);
    if (!reducedMotion.matches) await this.#animate(from);
    this.#showInHub(spin);
  }

  get #pocketAngle() {
    return 360 / this.#table.wheel.length;
  }

  #animate(from) {
    const slowing = { duration: SPIN_MS, easing: "cubic-bezier(0.15, 0.45, 0.25, 1)" };
    const animations = [
      byId("rotor").animate({ rotate: [`${from + 360 * ROTOR_TURNS}deg`, `${this.#angle}deg`] }, slowing),
      byId("orbit").animate({ rotate: ["0turn", `${BALL_TURNS}turn`] }, slowing),
      byId("ball").animate(BALL_PATH, SPIN_MS),
    ];
    return Promise.allSettled(animations.map((animation) => animation.finished));
  }

  /** Puts a pocket under the pointer, or for a no-spin the line between two. */
  #turnTo(result) {
    const { wheel } = this.#table;
    const index =
      result === NO_SPIN
        ? Math.floor(Math.random() * wheel.length) + 0.5
        : wheel.findIndex(({ pocket }) => pocket === result);
    this.#result = result;
    this.#angle = -Math.max(index, 0) * this.#pocketAngle;
    byId("rotor").style.rotate = `${this.#angle}deg`;
  }

  #showInHub(result) {
    const color = this.#table.colorOf(result);
    byId("hub").setAttribute("class", color ? `hub shown ${color}` : "hub");
    byId("hub-text").textContent = color ? result : "";
    if (color) byId("hub-text").setAttribute("font-size", Math.min(60, 140 / result.length));
  }

  #drawPocket({ pocket, color }, index) {
    const half = Math.PI / this.#table.wheel.length;
    const corner = (radius, side) => `${side * radius * Math.sin(half)} ${-radius * Math.cos(half)}`;
    const { numbers, rim } = RADII;
    const wedge = `M0 0 ${corner(rim, -1)}A${rim} ${rim} 0 0 1 ${corner(rim, 1)}Z`;
    const size = Math.min(26, 215 * half, (450 * half) / pocket.length);
    return svg(
      "g",
      { class: color, transform: `rotate(${index * this.#pocketAngle})` },
      svg("path", { d: wedge }),
      svg("text", { y: -numbers, "font-size": size }, pocket),
    );
  }
}
