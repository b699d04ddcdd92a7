"""Headless Chromium and Firefox, kept off the network."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.firefox.service import Service as FirefoxService

CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-software-rasterizer",
    "--disable-smooth-scrolling",
    "--disable-features=BackForwardCache,RenderDocument,SpareRendererForSitePerProcess",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]

FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "toolkit.telemetry.enabled": False,
    "browser.sessionhistory.max_total_viewers": 0,
    "dom.ipc.processPrelaunch.enabled": False,
    "general.smoothScroll": False,
    "ui.prefersReducedMotion": 1,
}


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"{names[0]} is not on the PATH; scripts/test-browsers.sh installs it"
    return path


def start_chromium(folder):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in [*CHROMIUM_FLAGS, f"--user-data-dir={folder}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        # As root it does not start otherwise.
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(service=ChromeService(program("chromedriver")), options=options)


def start_firefox(folder):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", "firefox-esr")
    options.add_argument("--headless")
    for name, value in FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    settings = {**os.environ, "HOME": str(folder), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    service = FirefoxService(program("geckodriver"), log_path=str(folder / "log"), env=settings)
    return webdriver.Firefox(service=service, options=options)


BROWSERS = {"chromium": start_chromium, "firefox": start_firefox}
