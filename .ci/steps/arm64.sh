# shellcheck shell=bash
start_step "the arm64 target"
arm64_target=aarch64-unknown-linux-gnu
if [ -d "$(rustc --print target-libdir --target "$arm64_target")" ] || rustup target add "$arm64_target"; then
  cargo clippy --locked --target "$arm64_target" -p popdiff -p sdlpop-sys -- -D warnings
else
  skip_step "the arm64 target, which cannot be installed"
fi
