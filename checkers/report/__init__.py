"""Reports, made from frozen results alone.

overview                     what every report says: totals, conclusions, failures, coverage
terminal, markdown           plain text
json_report                  the stored report, and reading it back
html, notebook               the page and its fragments, from `templates/`
mathml, graph, plot          typeset formulas, the dependency graph and the pictures on the page
"""
