// This host plays a contest entry. It reads the binary requests of worker/wire.py, and answers in the line protocol.
// It keeps to C# 5, which the compiler in Windows accepts.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading;
using Minesweeper;

class MinesweepHost
{
    const int StackBytes = 64 << 20; // Some entries recurse once for each cell, so they need a deep stack.
    const int Load = 2, Game = 3, Turn = 4; // These are the kinds of request.
    const int Flag = 9; // A changed cell arrives as `cell << 4 | shown`, where `shown` is its count or this value.
    const int LargeBoard = 5000; // With fewer cells, a full garbage collection takes long beside the rest of a game.

    Stream requests = Console.OpenStandardInput();
    Stream replies = Console.OpenStandardOutput();
    byte[] buffer = new byte[64];
    Type entryType;
    IControl entry;
    List<List<MinesCellInfo>> grid;
    MinesCellInfo[] cells; // The host keeps its own references to the cells, since the entry may change the lists.

    // The host warms up with this stand-in, which uses a cell as an entry does.
    class StandIn : IControl
    {
        public void Reveal(out bool useFlag, out int y, out int x, List<List<MinesCellInfo>> mines)
        {
            MinesCellInfo cell = mines[0][0];
            useFlag = cell.UseFlag == cell.IsRevealed;
            y = cell.Idx + cell.MineCountHint.Value;
            x = mines.Count + mines[0].Count;
        }
    }

    static void Main(string[] args)
    {
        var host = new MinesweepHost();
        var output = new StreamWriter(Console.OpenStandardError(), new UTF8Encoding(false)) { AutoFlush = true };
        Console.SetOut(output);
        Console.SetIn(TextReader.Null);
        var thread = new Thread(() => host.Serve(args[0]), StackBytes);
        thread.Start();
        thread.Join();
        Environment.Exit(0); // This ends the process without waiting for the entry's threads.
    }

    void Serve(string path)
    {
        try
        {
            WarmUp();
            while (Receive(8))
            {
                int kind = NumberAt(0), length = NumberAt(4);
                if (!Receive(length))
                    return;
                Obey(kind, length, path);
            }
        }
        catch (Exception error)
        {
            while (error.InnerException != null && (error is TargetInvocationException || error is TypeInitializationException))
                error = error.InnerException;
            var frames = (error.StackTrace ?? "").Split('\n').TakeWhile(
                frame => !frame.Contains("MinesweepHost") && !frame.Contains("System.Reflection"));
            Console.WriteLine(string.Join("\n", frames.Take(10)));
            var advice = error is OutOfMemoryException ? " Use less, or raise --memory." : "";
            Reply("crash " + error.GetType().Name + ": " + error.Message.Split('\n')[0] + advice);
        }
    }

    // The runtime compiles a method when it is first called. This turn compiles the host's before the entry is timed.
    void WarmUp()
    {
        Stream realReplies = replies;
        replies = Stream.Null;
        MakeGrid(1, 1);
        entry = new StandIn();
        buffer[0] = Flag; // The turn flags the only cell, and then opens it.
        Obey(Turn, 8, null);
        replies = realReplies;
    }

    // This method reads `length` bytes to the start of the buffer. It returns false if the referee has closed the pipe.
    bool Receive(int length)
    {
        if (buffer.Length < length)
            buffer = new byte[length];
        for (int filled = 0; filled < length;)
        {
            int count = requests.Read(buffer, filled, length - filled);
            if (count == 0)
                return false;
            filled += count;
        }
        return true;
    }

    int NumberAt(int at)
    {
        return buffer[at] | buffer[at + 1] << 8 | buffer[at + 2] << 16 | buffer[at + 3] << 24;
    }

    void Obey(int kind, int length, string path)
    {
        switch (kind)
        {
            case Load:
                entryType = Assembly.LoadFrom(path).GetExportedTypes().LastOrDefault(
                    type => typeof(IControl).IsAssignableFrom(type) && !type.IsAbstract);
                Reply(entryType != null ? "ready" : "crash no public class implements Minesweeper.IControl; make yours public");
                break;
            case Game:
                NewGame(NumberAt(0), NumberAt(4));
                Reply("ready");
                break;
            case Turn:
                ShowChanges(length);
                bool useFlag;
                int y, x;
                entry.Reveal(out useFlag, out y, out x, grid);
                Reply(string.Format(CultureInfo.InvariantCulture, "{0} {1} {2}", useFlag ? "flag" : "open", y, x));
                break;
        }
    }

#if MINESWEEP_SDK
    // Without this attribute, `dotnet` runs a method unoptimised until it has been called many times.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
#endif
    void ShowChanges(int length)
    {
        for (int at = 0; at < length; at += 4)
        {
            int change = NumberAt(at), shown = change & 15;
            MinesCellInfo cell = cells[change >> 4];
            cell.UseFlag = shown == Flag;
            if (shown != Flag)
            {
                cell.IsRevealed = true;
                cell.MineCountHint = shown;
            }
        }
    }

    void NewGame(int rows, int cols)
    {
        bool lastBoardWasLarge = cells.Length >= LargeBoard;
        MakeGrid(rows, cols);
        if (buffer.Length < 4 * cells.Length)
        {
            buffer = new byte[4 * cells.Length];
            Array.Clear(buffer, 0, buffer.Length); // The first use of new memory is slow, so it must precede the timing.
        }
        entry = (IControl)Activator.CreateInstance(entryType);
        if (lastBoardWasLarge || cells.Length >= LargeBoard)
        {
            // Before the entry is timed, two collections free the last grid and move the new one to the oldest generation.
            GC.Collect();
            GC.Collect();
        }
    }

    void MakeGrid(int rows, int cols)
    {
        cells = new MinesCellInfo[rows * cols];
        grid = new List<List<MinesCellInfo>>(rows);
        for (int y = 0; y < rows; y++)
        {
            grid.Add(new List<MinesCellInfo>(cols));
            for (int idx = y * cols; idx < (y + 1) * cols; idx++)
            {
                cells[idx] = new MinesCellInfo(idx, false, false, null);
                grid[y].Add(cells[idx]);
            }
        }
    }

    void Reply(string line)
    {
        byte[] bytes = Encoding.UTF8.GetBytes(line + "\n");
        replies.Write(bytes, 0, bytes.Length);
        replies.Flush();
    }
}
