// A formula, from the tree of MathML elements that grader.render.mathml makes of its TeX.

#let accents = ("^": "\u{302}", "~": "\u{303}", "˙": "\u{307}", "¨": "\u{308}", "→": "\u{20d7}")
#let with-limits = ("lim", "max", "min", "arg max", "arg min", "argmax", "argmin")

#let token(node) = {
  // Only a symbol is slanted and spaced as mathematics. A string stays upright, as it is.
  let single = node.text.clusters().len() == 1
  let body = if single and (node.italic or node.tag == "mo") { [#symbol(node.text)] } else { [#node.text] }
  if node.tag == "mi" and not node.italic { body = math.upright(body) }
  if node.class == "bold" { body = math.bold(body) }
  if node.text in with-limits { body = math.limits(body, inline: false) }
  if node.accent == none { body } else { math.accent(body, node.accent) }
}

#let cells(table, formula) = for row in table.children { (row.children.map(formula),) }

#let formula(node) = {
  let tag = node.tag
  if tag in ("mi", "mn", "mo", "mtext") { return token(node) }
  if tag == "mspace" { return h(node.ems * 1em) }
  if node.class == "aligned" {
    // Each line is one cell, in which alignment points keep the spacing of signs.
    let lines = cells(node, formula).map(row => (row.map(math.display).join($&$.body),))
    return math.mat(delim: none, row-gap: 0.6em, ..lines)
  }
  if tag == "mtable" { return math.mat(delim: none, align: center, ..cells(node, formula)) }
  if node.class == "fenced cases" {
    return math.mat(delim: ("{", none), align: left, column-gap: 1em, ..cells(node.children.at(1), formula))
  }
  let parts = node.children.map(formula)
  if tag in ("mover", "munder") {
    let sign = node.children.at(1).text
    if tag == "mover" and sign in accents { return math.accent(parts.first(), accents.at(sign)) }
    if sign in ("¯", "―", "_") { return (if tag == "mover" { math.overline } else { math.underline })(parts.first()) }
    if sign == "⏟" { return math.underbrace(parts.first()) }
    if sign == "⏞" { return math.overbrace(parts.first()) }
  }
  let base = if tag in ("munder", "mover", "munderover") { math.limits(parts.first()) } else {
    parts.at(0, default: [])
  }
  if tag in ("msub", "munder") {
    math.attach(base, b: parts.at(1))
  } else if tag in ("msup", "mover") {
    math.attach(base, t: parts.at(1))
  } else if tag in ("msubsup", "munderover") {
    math.attach(base, b: parts.at(1), t: parts.at(2))
  } else if tag == "mfrac" {
    if node.barred { math.frac(..parts) } else { math.vec(delim: none, ..parts) }
  } else if tag == "mroot" {
    math.root(parts.at(1), base)
  } else if tag == "msqrt" {
    math.sqrt(parts.sum(default: []))
  } else if tag == "mphantom" {
    hide(parts.sum(default: []))
  } else if node.class.starts-with("fenced") {
    math.lr(parts.sum())
  } else {
    parts.sum(default: [])
  }
}
