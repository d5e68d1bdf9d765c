using System.Runtime.InteropServices;

static class Exit
{
    /// <summary>
    /// Skips Mono's shutdown, which now and then waits up to a minute for an idle thread of the pool to wake
    /// (github.com/mono/mono/pull/9042). The console is not buffered, so no output is lost.
    /// </summary>
    [DllImport("libc", EntryPoint = "_exit")]
    public static extern void Now(int code);
}
