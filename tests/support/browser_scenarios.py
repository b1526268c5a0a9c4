"""Scenarios for a `WebDriverPage` that use only the page, so they suit the served and the standalone app alike.

`start_game` starts on the first screen of a new player, and the others on the player's turn, with no score yet.
"""

FIND_BUTTON = """
const button = [...document.querySelectorAll("button, label")].find((each) =>
  each.matches(arguments[0]) && (each.ariaLabel ?? each.textContent).startsWith(arguments[1]));
"""
FIND_TAP_POINT = f"""{FIND_BUTTON}
if (!button) return null;
button.scrollIntoView({{ block: "nearest" }});
const {{ x, y, width, height }} = button.getBoundingClientRect();
const point = [x + width / 2, y + height / 2];
return button.contains(document.elementFromPoint(...point)) && point;
"""
LIST_OBSCURED_ELEMENTS = """
return [...document.querySelectorAll(arguments[0])].filter((element) => {
  const { x, y, width, height } = element.getBoundingClientRect();
  return ![y + 4, y + height - 4].every((top) => element.contains(document.elementFromPoint(x + width / 2, top)));
}).map((element) => element.ariaLabel ?? element.textContent);
"""
"""Lists the elements of a selector that are off screen or covered."""


def tap_button(page, name="", selector="button"):
    """Tap the first element that matches `selector` and whose name starts with `name`."""
    page.tap(*page.wait_for(FIND_TAP_POINT, selector, name))


def wait_for_element(page, selector):
    page.wait_for("return document.querySelector(arguments[0]) !== null", selector)


def wait_for_message(page, pattern):
    page.wait_for("return RegExp(arguments[0]).test(document.querySelector('.messages')?.textContent)", pattern)


def wait_for_focus(page, selector):
    page.wait_for("return document.activeElement.matches(arguments[0])", selector)


def send_line(page, line):
    page.evaluate("document.querySelector('#command').focus()")
    page.press_keys(*line, "Enter")


def start_game(page, command="new game"):
    """Finish the first run, open a game with `command`, and play up to the player's first turn."""
    page.set_viewport(360, 640)
    wait_for_message(page, "Who should speak")
    assert page.find_accessibility_violations() == []
    tap_button(page, "Text only")
    wait_for_message(page, "your name")
    page.press_keys(*"Asha", "Enter")
    wait_for_message(page, "Asha")
    for line, response in [
        ("menu", "Menu"),
        ("set rate 600", "600"),
        ("set skipping nothing", "[Ss]kip"),
        ("set pace step", "[Ss]tep"),  # No bot moves while a scenario measures the page.
        (command, "teammates|Your turn"),
    ]:
        send_line(page, line)
        wait_for_message(page, response)
    tap_button(page, "Skip to my turn")
    wait_for_element(page, ".askable")


def play_by_touch(page):
    """Claim, ask, resign and start a rematch by taps at 360 by 640 pixels."""
    page.set_viewport(360, 640)
    page.evaluate("scrollTo(0, 0)")
    assert page.evaluate(LIST_OBSCURED_ELEMENTS, ".cards button, .seat > div, .messages") == []
    assert page.find_accessibility_violations() == []

    tap_button(page, "Claim ")
    wait_for_element(page, ".claim fieldset")
    while page.evaluate("return document.querySelector('.claim :invalid') !== null"):
        count = page.evaluate("return document.querySelectorAll('.claim :checked').length")
        tap_button(page, selector="fieldset:invalid label")
        page.wait_for("return document.querySelectorAll('.claim :checked').length > arguments[0]", count)
    tap_button(page, "Make this claim")
    wait_for_message(page, r"Claim it\?")
    assert page.find_accessibility_violations() == []
    tap_button(page, "Claim it")
    wait_for_element(page, ".half-suits :is(.us, .them)")

    tap_button(page, selector=".askable")
    tap_button(page, selector=".opponent-picker .primary")
    wait_for_message(page, r"From \w+, \w+ of \w+: (yes|no)")

    tap_button(page, "Resign")
    tap_button(page, "Yes")
    wait_for_element(page, ".outcome.lost")
    assert page.find_accessibility_violations() == []
    tap_button(page, "Rematch")
    page.wait_for("return document.querySelectorAll('.half-suits .left').length === 8")


def play_by_keyboard(page):
    """Use the shortcuts, claim and ask by keys at 1366 by 650 pixels."""
    page.set_viewport(1366, 650)
    page.evaluate("document.activeElement.blur()")
    page.press_keys("s")
    wait_for_message(page, "nothing all")

    page.press_keys("d")
    wait_for_focus(page, ".claim select")
    page.press_keys("Escape")
    wait_for_focus(page, "#claim-any")
    page.press_keys("d")
    for _ in range(page.evaluate("return document.querySelectorAll('.claim fieldset').length")):
        page.press_keys("Tab", " ")
    page.press_keys("Tab", "Enter")
    wait_for_focus(page, ".choices .primary")
    page.press_keys("Enter")
    wait_for_element(page, ".half-suits :is(.us, .them)")

    wait_for_element(page, ".askable")
    page.press_keys("a", "Enter")
    wait_for_focus(page, ".opponent-picker button")
    page.press_keys("ArrowRight", "Enter")
    wait_for_message(page, r"From \w+, \w+ of \w+: (yes|no)")
    wait_for_focus(page, ".cards button")
    assert page.evaluate(LIST_OBSCURED_ELEMENTS, ":focus, .messages") == []
    assert page.find_accessibility_violations() == []
