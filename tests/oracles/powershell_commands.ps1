# For each line of input, which is a script as a JSON string: whether PowerShell's parser accepts it, and the
# elements of each command in it, as offsets in UTF-16 and a constant's text. Nothing is run.
using namespace System.Management.Automation.Language

$ErrorActionPreference = 'Stop'
while ($null -ne ($line = [Console]::In.ReadLine())) {
    $script = [Text.Json.JsonDocument]::Parse($line).RootElement.GetString()
    $errors = $null
    $tree = [Parser]::ParseInput($script, [ref]$null, [ref]$errors)
    $commands = [Collections.Generic.List[object]]::new()
    foreach ($command in $tree.FindAll({ $args[0] -is [CommandAst] }, $true)) {
        $elements = [Collections.Generic.List[object]]::new()
        foreach ($element in $command.CommandElements) {
            $text = if ($element -is [StringConstantExpressionAst]) { $element.Value }
            $elements.Add(@($element.Extent.StartOffset, $element.Extent.EndOffset, $text))
        }
        $commands.Add($elements)
    }
    ConvertTo-Json -InputObject @(($errors.Count -eq 0), $commands) -Compress -Depth 5 -EscapeHandling EscapeNonAscii
}
