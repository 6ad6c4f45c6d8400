"""The browser table as a player meets it."""

import json
import time
from fractions import Fraction

from playwright.sync_api import expect

DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
# A name for loopback that a browser does not count as secure.
INSECURE_HOST = "table.test"
STORAGE_KEY = "croupier-game:/"


def amount(figure):
    """Counters, from the page's way of writing them: 1,002½."""
    return Fraction(figure.replace(",", "").replace("½", ".5").replace("¼", ".25"))


class TablePage:
    def __init__(self, page):
        self.page = page
        self.call = page.locator("#call")
        self.result = page.locator("#result")
        self.notice = page.locator("#notice")
        self.spin_button = page.locator("#spin")
        self.stacks = page.locator("#felt .stack")
        self.payouts = page.locator("#payouts li")
        self.prisoners = page.locator("#felt .prisoner")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def cell(self, position):
        return self.page.locator(f'#felt .cell[data-position="{position}"] > rect')

    def between(self, *positions):
        """The middle of what the cells share on the screen: one's centre, two's line or four's corner."""
        self.cell(positions[0]).evaluate("cell => cell.scrollIntoView({block: 'center'})")
        boxes = [self.cell(position).bounding_box() for position in positions]
        return tuple(
            (max(box[start] for box in boxes) + min(box[start] + box[size] for box in boxes)) / 2
            for start, size in (("x", "width"), ("y", "height"))
        )

    def middle_of(self, element):
        element.scroll_into_view_if_needed()
        box = element.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, *positions):
        self.page.mouse.click(*self.between(*positions))

    def choose(self, *, counters=5, seat=1):
        self.page.locator("#seats input").nth(seat - 1).check()
        self.page.locator(f'#chips [value="{counters * 100}"]').check()

    def double_click(self, button, then):
        """Waits for `then` between the two halves, so that the second meets the changed page."""
        button.hover()
        for click_count in 1, 2:
            self.page.mouse.down(click_count=click_count)
            self.page.mouse.up(click_count=click_count)
            then()

    def tap_twice(self, button, then=lambda: None):
        """Two taps 440 ms apart by their own clock, which a browser does not count as a double tap."""
        point = dict(zip("xy", self.middle_of(button), strict=True))
        session = self.page.context.new_cdp_session(self.page)
        start = time.time()
        for at in start, start + 0.44:
            for kind, points in ("touchStart", [point]), ("touchEnd", []):
                session.send(
                    "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": at}
                )
            then()
        session.detach()

    def bet(self, *positions, counters=5, seat=1):
        self.choose(counters=counters, seat=seat)
        with self.page.expect_response("**/v1/validate"):
            self.click(*positions)
        expect(self.notice).to_contain_text(f"puts {counters} counter")

    def force(self, result):
        for field, pocket in zip(("#forced", "#forced-second"), result.split("+"), strict=False):
            self.page.locator(field).select_option(pocket)

    def spin(self, result):
        self.force(result)
        with self.page.expect_response("**/v1/settle"):
            self.spin_button.click()
        expect(self.call).not_to_have_text("No more bets")

    def start_spin(self, result):
        """Leaves the wheel turning, if `hold_animations` holds it."""
        self.force(result)
        self.spin_button.click()
        expect(self.page.locator("#wheel.turning")).to_be_visible()

    def hold_animations(self):
        """Holds the wheel still as soon as it starts, so that no step races it."""
        self.page.evaluate(
            """() => {
                const { animate } = Element.prototype;
                Element.prototype.animate = function (...options) {
                    const animation = animate.apply(this, options);
                    animation.pause();
                    return animation;
                };
            }"""
        )

    def finish_animations(self):
        self.page.evaluate("window.wheel.getAnimations({subtree: true}).forEach(a => a.finish())")

    def stop_clock(self):
        """The page's timers then run only by `page.clock.run_for`. This lasts as long as the profile."""
        self.page.clock.install(time=0)
        self.page.clock.pause_at(3600)

    def answer_once(self, path, **answer):
        self.page.route(f"**{path}", lambda route: route.fulfill(**answer), times=1)

    def fail_once(self, path):
        self.page.route(f"**{path}", lambda route: route.abort(), times=1)

    def hold(self, path):
        """Keeps the next request to `path` waiting. The returned function waits for its route."""
        held = []
        self.page.route(f"**{path}", lambda route: held.append(route), times=1)

        def arrived():
            expect(self.page.locator(".wait.floating")).to_have_text("Waiting for the server…")
            return held[0]

        return arrived

    def stored(self):
        return self.page.evaluate("key => localStorage.getItem(key)", STORAGE_KEY)

    def saved_game(self):
        return json.loads(self.stored())

    def load(self, text):
        self.page.evaluate("([key, text]) => localStorage.setItem(key, text)", [STORAGE_KEY, text])
        self.page.reload()

    def change_table(self, rule_set, payout_table=None):
        self.button("Rules").click()
        self.page.locator("#rule-set").select_option(rule_set)
        if payout_table:
            self.page.locator("#payout-table").select_option(payout_table)
        self.button("Change table").click()
        expect(self.page.locator("#rules-dialog")).to_be_hidden()

    def name_new_players(self, *names):
        self.button("Players").click()
        rows = self.page.locator("#names li")
        while rows.count() > len(names):
            rows.last.get_by_role("button").press("Enter")
        while rows.count() < len(names):
            self.button("Add a player").press("Enter")
        for row, name in zip(rows.all(), names, strict=True):
            row.get_by_role("textbox").fill(name)
        self.button("Start a new game").click()

    def seat(self, *names, box):
        self.name_new_players(*names)
        self.page.get_by_label("Counters in the box").fill(str(box))
        self.button("Start anew").press("Enter")
        expect(self.notice).to_contain_text("A new game begins.")

    def open_file(self, file):
        self.button("Players").click()
        self.button("Start a new game").press("Enter")
        self.page.locator("#game-file").set_input_files(file)
        self.button("Open the file").press("Enter")
        expect(self.notice).to_contain_text("The saved game is open.")

    def surrender(self, offer):
        self.button("Surrender").click()
        self.page.get_by_label(offer).check()
        self.button("Yes, surrender").click()

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def expect_balances(self, *players, bank, felt="0"):
        expect(self.page.locator("#seats .balance")).to_have_text(list(players))
        expect(self.page.locator("#bank")).to_have_text(bank)
        expect(self.page.locator("#tally")).to_contain_text(f"on the felt {felt} =")

    def counters_in_sight(self):
        figures = self.page.locator(".seat .balance, #felt .stack .amount").all_text_contents()
        return sum(map(amount, figures))

    def positions(self, selector):
        shapes = self.page.locator(f"#felt {selector}")
        return set(shapes.evaluate_all("shapes => shapes.map(shape => shape.dataset.position)"))

    def lit(self):
        return self.positions(".lit")
