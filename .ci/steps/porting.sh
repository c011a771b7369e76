# shellcheck shell=bash
start_step "the C header and the C examples"
c_sources=(examples/*/*.c harness/tests/*/*.c)
strict=(-pedantic -Wall -Wextra -Werror -fsyntax-only -Iinclude)
cc -std=c89 "${strict[@]}" -x c include/popdiff.h
cc -std=c99 "${strict[@]}" -DEXEC "${c_sources[@]}"
if install_packages cppcheck; then
  cppcheck --quiet --error-exitcode=1 --enable=warning,portability --std=c99 -Iinclude "${c_sources[@]}"
else
  skip_step "cppcheck, which cannot be installed"
fi

start_step "the Python example"
python_tools=target/python-tools
if [ -x "$python_tools/bin/mypy" ] ||
  { python3 -m venv "$python_tools" && "$python_tools/bin/pip" install --quiet ruff mypy; }; then
  "$python_tools/bin/ruff" check --no-cache --line-length 120 examples
  "$python_tools/bin/ruff" format --no-cache --line-length 120 --check examples/*/*.py
  "$python_tools/bin/mypy" --strict --cache-dir "$python_tools/cache" examples/*/*.py
else
  skip_step "ruff and mypy, which cannot be installed"
fi
