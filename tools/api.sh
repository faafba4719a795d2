#!/usr/bin/env bash
# Writes the C++ reference to BUILD_DIR/api, from the comments of the public headers. It fails if a
# public declaration has no comment, or a comment is broken.
set -euo pipefail
cd "$(dirname "$0")/.."
tools/install-packages.sh doxygen python3

API_HEADERS=$(grep -E '^ +[^# ]+\.h(pp)?$' cmake/PublicHeaders.cmake | xargs)
API_FOLDER=${BUILD_DIR:-$PWD/build}/api
export API_HEADERS API_FOLDER
rm -rf "$API_FOLDER"
mkdir -p "$API_FOLDER"
doxygen docs/Doxyfile

# Doxygen 1.9.4 does not warn of an enum's value without a comment.
python3 - "$API_FOLDER"/xml/*.xml <<'END'
import sys
from xml.etree import ElementTree

bare = {
    f"{enum.find('location').get('file')}: {value.findtext('name')} is not documented."
    for path in sys.argv[1:]
    for enum in ElementTree.parse(path).iterfind(".//memberdef[@kind='enum'][@prot='public']")
    for value in enum.iterfind("enumvalue")
    if value.find(".//para") is None
}
sys.exit("\n".join(sorted(bare)) or None)
END
echo "The C++ reference is $API_FOLDER/index.html"
