#!/usr/bin/env python3
"""Lists the public API from rustdoc's pages, which unlike its JSON need no nightly compiler.

A line that leaves tests/public-api.txt is a break. After an addition:

    cargo doc --workspace --all-features --no-deps && .ci/public_api.py target/doc > tests/public-api.txt
"""

import html
import re
import sys
from pathlib import Path

SIGNATURE = re.compile(r'<pre class="rust item-decl">(.*?)</pre>|<h([34]) class="code-header">(.*?)</h\2>', re.DOTALL)
KEPT_AUTO_TRAITS = re.compile(r"impl.* (!?Send|!?Sync|Unpin|UnwindSafe|RefUnwindSafe) for ")


def plain(markup: str) -> str:
    text = html.unescape(re.sub(r"<summary.*?</summary>|<[^>]*>", "", markup.replace('<div class="where">', " ")))
    return " ".join(text.replace("ⓘ", "").split())


def signatures(page: str) -> list[str]:
    own, _, rest = page.partition('<h2 id="trait-implementations"')
    own = re.split('<h2 id="(?:deref-methods|synthetic-implementations|implementors|foreign-impls)', own)[0]
    traits, _, auto = rest.partition('<h2 id="blanket-implementations"')[0].partition('<h2 id="synthetic-implem')
    lines = [plain(match[1] or match[3]) for match in SIGNATURE.finditer(own) if match[2] != "3"]
    if lines and lines[0].startswith("pub trait"):
        del lines[1:]  # The declaration has the methods already.
    lines += [plain(match[3]) for match in SIGNATURE.finditer(traits) if match[2] == "3"]
    lines += filter(KEPT_AUTO_TRAITS.match, (plain(match[3]) for match in SIGNATURE.finditer(auto)))
    return [line for line in lines if "StructuralPartialEq" not in line]


def main() -> None:
    docs = Path(sys.argv[1])
    for crate in ("node_runtime", "node_igv"):
        for link in sorted(re.findall(r'<li><a href="([^"#]+\.html)">', (docs / crate / "all.html").read_text())):
            print(f"{crate}/{link.removesuffix('.html')}")
            for line in sorted(set(signatures((docs / crate / link).read_text()))):
                print(f"    {line}")


if __name__ == "__main__":
    main()
