"""Remake report.png, the top of the flood example's report. It needs Chromium on the PATH."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import teamform

WIDTH = 1120

with TemporaryDirectory() as folder, sync_playwright() as playwright:
    result = teamform.evaluate(teamform.example_mission("flood"), db=f"sqlite:///{folder}/runs.db")
    teamform.report(result, report := Path(folder, "flood.html"))
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": WIDTH, "height": 2000}, device_scale_factor=1.5)
    page.goto(report.as_uri())
    last = page.locator("#left-out").bounding_box()
    clip = {"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"] + 24}
    page.screenshot(path=Path(__file__).with_name("report.png"), clip=clip)
