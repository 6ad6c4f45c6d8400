"""The browser table as a player meets it."""

from fractions import Fraction

from playwright.sync_api import expect

DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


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

    def click(self, *positions):
        self.page.mouse.click(*self.between(*positions))

    def bet(self, *positions, counters=5, seat=1):
        self.page.locator("#seats input").nth(seat - 1).check()
        self.page.get_by_role("radio", name=str(counters), exact=True).check()
        with self.page.expect_response("**/v1/validate"):
            self.click(*positions)
        expect(self.notice).to_contain_text(f"puts {counters} counter")

    def force(self, result):
        self.page.locator("#forced").select_option(result)

    def spin(self, result):
        self.force(result)
        with self.page.expect_response("**/v1/settle"):
            self.spin_button.click()
        expect(self.spin_button).to_be_enabled()

    def change_table(self, rule_set, payout_table=None):
        self.button("Rules").click()
        self.page.locator("#rule-set").select_option(rule_set)
        if payout_table:
            self.page.locator("#payout-table").select_option(payout_table)
        self.button("Change table").click()
        expect(self.page.locator("#rules-dialog")).to_be_hidden()

    def seat(self, *names, box):
        self.button("Players").click()
        rows = self.page.locator("#names li")
        while rows.count() > len(names):
            rows.last.get_by_role("button").click()
        while rows.count() < len(names):
            self.button("Add a player").click()
        for row, name in zip(rows.all(), names, strict=True):
            row.get_by_role("textbox").fill(name)
        self.page.get_by_label("Counters in the box").fill(str(box))
        self.button("Start a new game").click()

    def expect_balances(self, *players, bank, felt="0"):
        expect(self.page.locator("#seats .balance")).to_have_text(list(players))
        expect(self.page.locator("#bank")).to_have_text(bank)
        expect(self.page.locator("#tally")).to_contain_text(f"on the felt {felt} =")

    def counters_in_sight(self):
        figures = self.page.locator(".seat .balance, #felt .stack text").all_text_contents()
        return sum(map(amount, figures))

    def lit(self):
        return set(
            self.page.locator("#felt .lit").evaluate_all("cells => cells.map(cell => cell.dataset.position)")
        )
