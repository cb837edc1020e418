# Installs pillion @VERSION@ on Windows. In a terminal, it then runs `pillion install`.
#   $env:PILLION_BIN_DIR       where the binary goes; %LOCALAPPDATA%\Programs\pillion by default, which is added to your PATH
#   $env:PILLION_DOWNLOAD_URL  where the release's files are, if not on GitHub

# A block of its own keeps these variables out of the shell that runs it.
& {
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'
    $from = if ($env:PILLION_DOWNLOAD_URL) { $env:PILLION_DOWNLOAD_URL } else { '@DOWNLOADS@' }
    $folder = if ($env:PILLION_BIN_DIR) { $env:PILLION_BIN_DIR } else { Join-Path $env:LOCALAPPDATA 'Programs\pillion' }
    $target = 'x86_64-pc-windows-msvc'
    $name = "pillion-@VERSION@-$target"
    $binary = Join-Path $folder 'pillion.exe'
    $scratch = New-Item -ItemType Directory -Path (Join-Path ([IO.Path]::GetTempPath()) ([Guid]::NewGuid()))
    try {
        foreach ($file in "SHA256SUMS-$target", "$name.zip") {
            Invoke-WebRequest -UseBasicParsing -Uri "$from/$file" -OutFile (Join-Path $scratch $file)
        }
        $archive = Join-Path $scratch "$name.zip"
        $checksum = (Get-FileHash -Algorithm SHA256 -LiteralPath $archive).Hash
        if ("$checksum  $name.zip" -notin (Get-Content -LiteralPath (Join-Path $scratch "SHA256SUMS-$target"))) {
            throw 'The download does not match its checksum, so nothing was installed. Try again.'
        }
        Expand-Archive -LiteralPath $archive -DestinationPath $scratch
        $null = New-Item -ItemType Directory -Force -Path $folder
        # A running pillion can be renamed, but not replaced.
        if (Test-Path -LiteralPath $binary) { Move-Item -LiteralPath $binary "$binary.$($scratch.Name).old" }
        Move-Item -LiteralPath (Join-Path $scratch 'pillion.exe') $binary
        Get-ChildItem -LiteralPath $folder -Filter 'pillion.exe.*.old' | Remove-Item -ErrorAction SilentlyContinue
    } finally {
        Remove-Item -Recurse -Force -LiteralPath $scratch
    }
    Write-Output "Installed pillion @VERSION@ as $binary."

    if (-not $env:PILLION_BIN_DIR) {
        # It is read as it is stored, so that an entry such as %USERPROFILE%\bin stays as it is.
        $path = (Get-Item 'HKCU:\Environment').GetValue('Path', '', 'DoNotExpandEnvironmentNames')
        if ($folder -notin ($path -split ';')) {
            Set-ItemProperty 'HKCU:\Environment' 'Path' "$path;$folder".TrimStart(';') -Type ExpandString
            # Any change by this call tells running programs to read the environment again.
            [Environment]::SetEnvironmentVariable('PILLION_INSTALLING', $null, 'User')
            $env:Path += ";$folder"
        }
    }
    if ([Console]::IsOutputRedirected) { Write-Output "Now run: & '$binary' install" } else { & $binary install }
}
