# shellcheck shell=bash
start_step "the page's script and style"
page=harness/report/html/assets
page_tools=target/page-tools
node_major=$(node -p 'parseInt(process.versions.node)' 2>/dev/null || true)
if [ -z "$node_major" ]; then
  skip_step "the page's type check and lint, as Node.js is not installed"
elif [ "$node_major" -lt 26 ]; then
  echo "the page's type check and lint require Node.js 26 or later, got $(node --version)" >&2
  exit 1
elif npm install --prefix "$page_tools" --silent --no-audit --no-fund --save-exact typescript@7.1.2 @biomejs/biome@2.6.12; then
  "$page_tools/node_modules/.bin/tsc" --noEmit --allowJs --checkJs --strict --noUnusedLocals --noUnusedParameters \
    --target es2025 "$page"/*.js
  "$page_tools/node_modules/.bin/biome" format --indent-style=space --line-width=120 "$page"/*.{js,css}
  # The report concatenates the scripts into one module, so lint the concatenation.
  page_bundle_directory=$(mktemp -d)
  cat "$page"/{dom,data,room,fields,events,timeline,panels,runs,player,page}.js >"$page_bundle_directory/page.js"
  "$page_tools/node_modules/.bin/biome" lint --error-on-warnings "$page_bundle_directory/page.js" "$page"/*.css
  rm -r "$page_bundle_directory"
else
  skip_step "the page's type check and lint, as their tools cannot be installed"
fi

for browser in chromium firefox-esr; do
  command -v "$browser" >/dev/null || install_packages "$browser" || skip_step "the page in $browser, as it cannot be installed"
done
