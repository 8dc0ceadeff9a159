//! Any text as LaTeX that prints it.

use super::one_line;

/// The lines that caption a float, and give it the `label` that `\ref` takes.
pub fn caption(label: &str, text: &str) -> String {
    format!("\\caption{{{}}}\n\\label{{{label}}}\n", escape(text))
}

/// The characters that pdfLaTeX has only in formulas, each followed by its command.
const MATH: &str = "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda \
    μmu µmu νnu ξxi πpi ρrho ςvarsigma σsigma τtau υupsilon φvarphi χchi ψpsi ωomega ΓGamma ΔDelta \
    ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ±pm ×times ·cdot ≤leq ≥geq ≠neq \
    ≈approx ∞infty →rightarrow ↓downarrow †dagger ‡ddagger ℓell";
/// Greek letters that look like these Latin ones.
const LOOKALIKES: [&str; 2] = ["ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo"];
/// Latin letters that only the T1 encoding has, and those that pdfLaTeX lacks altogether.
const T1_ONLY: &str = "ÐðÞþĄąĘęĮįŲųĐđŊŋ«»";
const LACKING: &str = "ĦħĸĿŀŉŦŧſ";

/// Text that prints as it is, whatever the engine and the font encoding. Under pdfLaTeX a character
/// that it can't set becomes its code point.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for symbol in one_line(text).chars() {
        let math = || MATH.split(' ').find_map(|entry| entry.strip_prefix(symbol));
        let lookalike = || LOOKALIKES[0].chars().zip(LOOKALIKES[1].chars()).find(|l| l.0 == symbol);
        match symbol {
            '&' | '%' | '#' | '_' => escaped.extend(['\\', symbol]),
            '\\' => escaped += "$\\backslash$",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            '<' | '>' | '|' => escaped.extend(['$', symbol, '$']),
            '$' | '{' | '}' => escaped.extend(['$', '\\', symbol, '$']),
            '"' => escaped += "\\texttt{\\symbol{34}}",
            '−' => escaped += "$-$",
            '²' => escaped += "\\textsuperscript{2}",
            // Two of these would join into another sign.
            '-' | '`' | '\'' | ',' if escaped.ends_with([symbol, '!', '?']) => {
                escaped.extend(['{', '}', symbol]);
            }
            ' '..='~' | '–' | '—' | '‘' | '’' | '“' | '”' | '…' => {
                escaped.push(symbol)
            }
            _ if let Some(command) = math() => escaped += &format!("$\\{command}$"),
            _ if let Some((_, latin)) = lookalike() => escaped.push(latin),
            _ if T1_ONLY.contains(symbol) => {
                escaped += &format!(
                    "\\ifdefined\\Umathcode {symbol}\\else{{\\fontencoding{{T1}}\\selectfont {symbol}}}\\fi{{}}"
                );
            }
            '\u{a0}'..='ſ' | 'Ș'..='ț' if !LACKING.contains(symbol) => escaped.push(symbol),
            _ => {
                let code = u32::from(symbol);
                escaped += &format!("\\ifdefined\\Umathcode {symbol}\\else[U+{code:04X}]\\fi{{}}");
            }
        }
    }
    escaped
}
