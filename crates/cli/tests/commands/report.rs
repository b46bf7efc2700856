//! The report, as a browser shows it.

use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::fixture::{TestFixture, assert_contains};
use crate::common::CommandOutput;

const HOSTILE_ID: &str = "<img src=x onerror=document.body.remove()>";
const HOSTILE_FILE: &str = "&lt;b&gt;'.png";
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --window-size=1280,900 --dump-dom";

/// Inspects the loaded page, moves its first slider, and replaces its text with the observations.
const INSPECTOR: &str = r#"<script>
addEventListener('load', () => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const card = document.querySelector('article');
  const slider = card.querySelector('input');
  const opacity = value => {
    slider.value = value;
    slider.dispatchEvent(new Event('input'));
    return getComputedStyle(card.querySelector('.ink')).opacity;
  };
  const boxes = all('figure', card).map(figure => figure.getBoundingClientRect());
  document.documentElement.textContent = btoa(JSON.stringify({
    broken: all('img').filter(image => !image.naturalWidth || !image.clientHeight).length,
    fetched: performance.getEntriesByType('resource').length,
    overflows: document.documentElement.scrollWidth > innerWidth,
    ids: all('tbody td:nth-child(2)').map(cell => cell.textContent),
    latent: document.querySelector('h2 .name').textContent,
    panels: all('figcaption b', card).map(caption => caption.textContent),
    abreast: boxes.every(box => box.top === boxes[0].top),
    marks: all('svg', card).map(layer => all('circle', layer).length),
    opacities: [0, 1].map(opacity),
    footer: document.querySelector('footer').innerText,
  }));
});
</script>"#;

fn inspect_in_chromium(fixture: &TestFixture, page: &str) -> Value {
    fixture.write("inspected.html", fixture.read_text(page) + INSPECTOR);
    let mut browser = Command::new("chromium");
    browser.args(FLAGS.split_whitespace());
    browser.arg(format!("--user-data-dir={}", fixture.get_path("profile").display()));
    // Chromium will not start its sandbox as the superuser, who then owns the test's directory.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fixture.get_root().metadata().unwrap()) == 0 {
        browser.arg("--no-sandbox");
    }
    let dom = CommandOutput::run(browser.arg(fixture.get_path("inspected.html")), 0).stdout;
    // Base 64 of JSON starts like this.
    let encoded = dom.split(['<', '>']).find(|text| text.starts_with("eyJ")).expect("the page ran");
    serde_json::from_slice(&BASE64_STANDARD.decode(encoded).unwrap()).unwrap()
}

#[test]
#[ignore = "needs chromium on PATH"]
fn the_report_shows_every_part_and_its_slider_works() {
    let fixture = TestFixture::new();
    fixture.write("m.csv", format!("path,id\na1.png,{HOSTILE_ID}\nb1.png,b\n"));
    fixture.run("enroll new m.csv", 0);
    fixture.write(HOSTILE_FILE, fixture.read("a2.png"));
    let line = &fixture
        .run(&format!("search new {HOSTILE_FILE} --json --report r.html"), 0)
        .parse_json()[0];
    let pairs = line["candidates"][0]["correspondences"].as_array().unwrap().len();

    let mut seen = inspect_in_chromium(&fixture, "r.html");
    let hash = Sha256::digest(fixture.read("a2.png"));
    let hash: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
    let footer = seen.as_object_mut().unwrap().remove("footer").unwrap();
    assert_contains(
        footer.as_str().unwrap(),
        &[&hash, env!("CARGO_PKG_VERSION"), "Model", "Pipeline"],
    );
    let expected = json!({
        "broken": 0, "fetched": 0, "overflows": false,
        "ids": [HOSTILE_ID, "b"], "latent": HOSTILE_FILE,
        "panels": ["Latent", "Reference", "Overlay", "Window scores"], "abreast": true,
        "marks": [pairs, pairs], "opacities": ["0", "1"],
    });
    assert_eq!(seen, expected);
}
