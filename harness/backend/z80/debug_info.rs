//! Parses SDCC's `.cdb` file: functions, source lines, and variables with their struct members.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};

use super::address::Address;

/// The scope of a global name. A static name has `F` and its module.
const GLOBAL_SCOPE: &str = "G";

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub is_global: bool,
    pub start: Address,
    /// The address of the last instruction.
    pub last: Address,
    pub has_stack_parameter: bool,
}

/// A variable at file scope, or a member of one, such as `Kid.x`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub address: Address,
    pub size: usize,
}

#[derive(Debug, Default)]
pub struct DebugInfo {
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    /// `FILE:LINE` by the address of the line's first instruction.
    pub lines: BTreeMap<Address, String>,
}

/// The part of a record that is `SCOPE$NAME$LEVEL$BLOCK({SIZE}TYPE:SIGN),STORAGE`.
#[derive(Clone, Copy)]
struct Declaration<'a> {
    scope: &'a str,
    name: &'a str,
    size: usize,
    type_chain: &'a str,
    storage: &'a str,
}

impl<'a> Declaration<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (symbol, rest) = text.split_once("({")?;
        let ((scope, name), (size, rest)) = (split_symbol(symbol)?, rest.split_once('}')?);
        let (type_chain, storage) = rest.split_once("),")?;
        Some(Self { scope, name, size: size.parse().ok()?, type_chain: type_chain.split(':').next()?, storage })
    }

    /// Whether this is a parameter on the stack, which has a positive offset from the frame pointer.
    fn is_stack_parameter(&self) -> bool {
        self.storage.strip_prefix("B,1,").is_some_and(|offset| !offset.starts_with('-'))
    }
}

/// Returns the scope and the name of `SCOPE$NAME$…`.
fn split_symbol(symbol: &str) -> Option<(&str, &str)> {
    let mut parts = symbol.split('$');
    parts.next().zip(parts.next())
}

/// The records of a file, before their names are resolved.
#[derive(Default)]
struct Records<'a> {
    module: &'a str,
    /// Each function and variable, with its module.
    functions: Vec<(&'a str, Declaration<'a>)>,
    variables: Vec<(&'a str, Declaration<'a>)>,
    /// The members of each struct with their offsets, by module and tag.
    structs: BTreeMap<(&'a str, &'a str), Vec<(usize, Declaration<'a>)>>,
    /// By scope and name. The end of a function has an `X` before its scope.
    addresses: BTreeMap<(&'a str, &'a str), Address>,
    /// `LMODULE.FUNCTION` for each function that has a parameter on the stack.
    stack_parameter_scopes: BTreeSet<&'a str>,
    lines: BTreeMap<Address, String>,
}

impl<'a> Records<'a> {
    /// Returns `None` if `line` is malformed.
    fn add_record(&mut self, line: &'a str) -> Option<()> {
        match line.split_once(':')? {
            ("M", module) => self.module = module,
            ("F", text) => self.functions.push((self.module, Declaration::parse(text)?)),
            ("S", text) => match Declaration::parse(text)? {
                local if local.is_stack_parameter() => _ = self.stack_parameter_scopes.insert(local.scope),
                other if other.scope.starts_with('L') || other.type_chain.starts_with("DF") => {}
                variable => self.variables.push((self.module, variable)),
            },
            ("T", text) => {
                let (symbol, members) = text.strip_suffix(']')?.split_once('[')?;
                let parse_member = |member: &'a str| {
                    let (offset, text) = member.trim_start_matches("({").split_once("}S:")?;
                    Some((offset.parse().ok()?, Declaration::parse(text)?))
                };
                let members = members.split_terminator(")({").map(parse_member).collect::<Option<_>>()?;
                self.structs.insert((self.module, split_symbol(symbol)?.1), members);
            }
            ("L", text) => {
                let (symbol, digits) = text.rsplit_once(':')?;
                let address = Address::from_linear(u32::from_str_radix(digits, 16).ok()?)?;
                match split_symbol(symbol)? {
                    ("C", file) => _ = self.lines.insert(address, format!("{file}:{}", symbol.split('$').nth(2)?)),
                    ("A", _) => {}
                    key => _ = self.addresses.insert(key, address),
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// Appends `variable` to `output`, followed by its members if `type_chain` is a struct. Omits bit-fields and the
    /// members of nested structs, since no column has such a name.
    fn add_with_members(&self, module: &str, type_chain: &str, variable: Variable, output: &mut Vec<Variable>) {
        let members = type_chain.strip_prefix("ST").and_then(|tag| self.structs.get(&(module, tag)));
        for (offset, member) in members.into_iter().flatten().filter(|(_, it)| !it.type_chain.starts_with("SB")) {
            let (name, address) = (format!("{}.{}", variable.name, member.name), variable.address.add_offset(*offset));
            output.push(Variable { name, address, size: member.size });
        }
        output.push(variable);
    }
}

impl DebugInfo {
    pub fn parse(text: &str) -> Result<Self> {
        let mut records = Records::default();
        for (line_number, line) in (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty()) {
            records.add_record(line).with_context(|| format!("line {line_number}: invalid record `{line:.60}`"))?;
        }
        ensure!(
            !records.addresses.is_empty(),
            "the file has no address. Pass `--debug` to the compiler and the linker"
        );

        let find_address = |scope: &str, name: &str| records.addresses.get(&(scope, name)).copied();
        let resolve_function = |&(module, Declaration { scope, name, .. }): &(&str, Declaration)| {
            let start = find_address(scope, name)?;
            Some(Function {
                name: name.to_owned(),
                is_global: scope == GLOBAL_SCOPE,
                start,
                last: find_address(&format!("X{scope}"), name).unwrap_or(start),
                has_stack_parameter: records.stack_parameter_scopes.contains(&*format!("L{module}.{name}")),
            })
        };
        let functions = records.functions.iter().filter_map(resolve_function).collect();
        let mut variables = Vec::new();
        for &(module, Declaration { scope, name, size, type_chain, .. }) in &records.variables {
            if let Some(address) = find_address(scope, name).filter(|_| size > 0) {
                let variable = Variable { name: name.to_owned(), address, size };
                records.add_with_members(module, type_chain, variable, &mut variables);
            }
        }
        // Each module that declares a global variable has a record of it.
        variables.sort_by(|first, second| (&first.name, first.address).cmp(&(&second.name, second.address)));
        variables.dedup_by(|first, second| (&first.name, first.address) == (&second.name, second.address));
        Ok(Self { functions, variables, lines: records.lines })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "M:a
F:Fa$step$0_0$0({2}DF,SC:U),C,0,0,0,0,0
S:La.step$keys$1_0$40({1}SC:U),B,1,4
T:Fa$ch[({0}S:S$x$0_0$0({1}SC:U),Z,0,0)({1}S:S$seq$0_0$0({2}SI:U),Z,0,0)({3}S:S$b$0_0$0({1}SB0$3:U),Z,0,0)]
S:G$Kid$0_0$0({4}STch:S),E,0,0
S:G$strlen$0_0$0({2}DF,SI:U),C,0,0
L:Fa$step$0$0:1422C
L:XFa$step$0$0:14258
L:G$Kid$0_0$0:8000
L:C$a.c$7$1_0$38:1422C
L:A$a$81:20A";

    #[test]
    fn parse_resolves_members_functions_and_lines() {
        let info = DebugInfo::parse(TEXT).unwrap();
        let variables: Vec<_> = info.variables.iter().map(|it| (&*it.name, it.address.offset, it.size)).collect();
        assert_eq!(variables, [("Kid", 0x8000, 4), ("Kid.seq", 0x8001, 2), ("Kid.x", 0x8000, 1)]);
        let [step] = &info.functions[..] else { panic!("{:?}", info.functions) };
        assert_eq!((step.start.bank, step.last.offset, step.has_stack_parameter), (Some(1), 0x4258, true));
        assert_eq!(info.lines[&step.start], "a.c:7");
    }

    #[test]
    fn parse_rejects_truncated_record() {
        let message = DebugInfo::parse(&TEXT[..100]).unwrap_err().to_string();
        assert!(message.starts_with("line 4: invalid record"), "{message}");
    }
}
