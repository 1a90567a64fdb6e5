//! What a core is called.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

/// The top module's name, and the prefix of every other module, file and C name. Cores of different
/// names can be in one FPGA design, and their headers in one program, so long as neither is the name
/// of one of the other's modules.
///
/// ```
/// use mandelpipe_hdl::{Design, Name};
///
/// let design = Design::builder().name("julia_core".parse::<Name>()?).build()?;
/// assert!(design.verilog().iter().all(|file| file.name.starts_with("julia_core")));
/// assert!("module".parse::<Name>().is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name(Cow<'static, str>);

/// Why some text can't be a [`Name`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NameError {
    /// Verilog or C would not take it.
    #[error("expected an identifier: a letter, and then letters, digits and `_`")]
    NotAnIdentifier,
    /// C++ reserves names with `__`, and VHDL can't instantiate them.
    #[error("`_` must stand between letters or digits, since C++ and VHDL allow no `__` in a name")]
    StrayUnderscore,
    /// The names of files and modules would be too long for some tools.
    #[error("must be at most {LONGEST} characters")]
    TooLong,
    /// Verilator can't build a module that has a signal of its own name.
    #[error("the core has a signal of this name")]
    Signal,
    /// It is a keyword of this language.
    #[error("this is a keyword of {0}")]
    Keyword(&'static str),
}

const LONGEST: usize = 64;
const SIGNALS: [&str; 4] = ["aclk", "aresetn", "irq", "reset"];
const PORT_PREFIXES: [&str; 2] = ["s_axi_", "m_axi_"];
/// Only the whole names, so that a core which has always been called `m_axis_out` still can be.
const STREAM_PORTS: [&str; 6] =
    ["m_axis_tdata", "m_axis_tkeep", "m_axis_tlast", "m_axis_tuser", "m_axis_tvalid", "m_axis_tready"];

/// Tools read a `.v` file as either Verilog or SystemVerilog, so both count.
const KEYWORDS: [(&str, &str); 3] = [
    (
        "Verilog",
        "always and assign automatic begin buf bufif0 bufif1 case casex casez cell cmos config deassign default \
         defparam design disable edge else end endcase endconfig endfunction endgenerate endmodule endprimitive \
         endspecify endtable endtask event for force forever fork function generate genvar highz0 highz1 if \
         ifnone incdir include initial inout input instance integer join large liblist library localparam \
         macromodule medium module nand negedge nmos nor noshowcancelled not notif0 notif1 or output parameter \
         pmos posedge primitive pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent rcmos real \
         realtime reg release repeat rnmos rpmos rtran rtranif0 rtranif1 scalared showcancelled signed small \
         specify specparam strong0 strong1 supply0 supply1 table task time tran tranif0 tranif1 tri tri0 tri1 \
         triand trior trireg unsigned use uwire vectored wait wand weak0 weak1 while wire wor xnor xor",
    ),
    (
        "SystemVerilog",
        "accept_on alias always_comb always_ff always_latch assert assume before bind bins binsof bit break byte \
         chandle checker class clocking const constraint context continue cover covergroup coverpoint cross dist \
         do endchecker endclass endclocking endgroup endinterface endpackage endprogram endproperty endsequence \
         enum eventually expect export extends extern final first_match foreach forkjoin global iff ignore_bins \
         illegal_bins implements implies import inside int interconnect interface intersect join_any join_none \
         let local logic longint matches modport nettype new nexttime null package packed priority program \
         property protected pure rand randc randcase randsequence ref reject_on restrict return s_always \
         s_eventually s_nexttime s_until s_until_with sequence shortint shortreal soft solve static std string \
         strong struct super sync_accept_on sync_reject_on tagged this throughout timeprecision timeunit type \
         typedef union unique unique0 until until_with untyped var virtual void wait_order weak wildcard with \
         within",
    ),
    (
        "C",
        "alignas alignof auto bool char constexpr double false float goto inline long nullptr register short \
         sizeof static_assert switch thread_local true typeof typeof_unqual volatile",
    ),
];

/// The language that reserves this word, if one does.
fn reserved_by(word: &str) -> Option<&'static str> {
    let has_it = |keywords: &str| keywords.split(' ').any(|keyword| keyword == word);
    KEYWORDS.into_iter().find(|(_, keywords)| has_it(keywords)).map(|(language, _)| language)
}

impl Name {
    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// `mandelpipe`
impl Default for Name {
    fn default() -> Self {
        Self(Cow::Borrowed("mandelpipe"))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl serde::Serialize for Name {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl FromStr for Name {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let text = text.trim();
        let is_word = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_word || !text.starts_with(|c: char| c.is_ascii_alphabetic()) {
            Err(NameError::NotAnIdentifier)
        } else if text.split('_').any(str::is_empty) {
            Err(NameError::StrayUnderscore)
        } else if text.len() > LONGEST {
            Err(NameError::TooLong)
        } else if SIGNALS.contains(&text)
            || STREAM_PORTS.contains(&text)
            || PORT_PREFIXES.iter().any(|prefix| text.starts_with(prefix))
        {
            Err(NameError::Signal)
        } else if let Some(language) = reserved_by(text) {
            Err(NameError::Keyword(language))
        } else {
            Ok(Self(Cow::Owned(text.into())))
        }
    }
}
