// Plays a contest entry over the line protocol. It keeps to C# 5, which the compiler in Windows accepts.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text;
using System.Threading;
using Minesweeper;

class MinesweepHost
{
    const int StackBytes = 64 << 20; // entries recurse once a cell

    TextReader requests = new StreamReader(Console.OpenStandardInput());
    TextWriter replies = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true };
    Type entryType;
    IControl entry;
    List<List<MinesCellInfo>> grid;
    MinesCellInfo[,] cells; // our own references: the entry may write to its lists

    static void Main(string[] args)
    {
        var host = new MinesweepHost();
        var output = new StreamWriter(Console.OpenStandardError(), new UTF8Encoding(false)) { AutoFlush = true };
        Console.SetOut(output);
        Console.SetIn(TextReader.Null);
        var thread = new Thread(() => host.Serve(args[0]), StackBytes);
        thread.Start();
        thread.Join();
        Environment.Exit(0); // without waiting for the entry's threads
    }

    void Serve(string path)
    {
        try
        {
            for (string line; (line = requests.ReadLine()) != null;)
                Obey(line.Split(' '), path);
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

    void Obey(string[] words, string path)
    {
        var n = words.Skip(1).Select(word => int.Parse(word, CultureInfo.InvariantCulture)).ToArray();
        switch (words[0])
        {
            case "minesweep":
                entryType = Assembly.LoadFrom(path).GetExportedTypes().LastOrDefault(
                    type => typeof(IControl).IsAssignableFrom(type) && !type.IsAbstract);
                Reply(entryType != null ? "ready" : "crash no public class implements Minesweeper.IControl; make yours public");
                break;
            case "game":
                NewGame(n[0], n[1]);
                Reply("ready");
                break;
            case "cell":
                cells[n[0], n[1]].UseFlag = false;
                cells[n[0], n[1]].IsRevealed = true;
                cells[n[0], n[1]].MineCountHint = n[2];
                break;
            case "flagged":
                cells[n[0], n[1]].UseFlag = true;
                break;
            case "go":
                bool useFlag;
                int y, x;
                entry.Reveal(out useFlag, out y, out x, grid);
                Reply(string.Format(CultureInfo.InvariantCulture, "{0} {1} {2}", useFlag ? "flag" : "open", y, x));
                break;
        }
    }

    void NewGame(int rows, int cols)
    {
        cells = new MinesCellInfo[rows, cols];
        grid = new List<List<MinesCellInfo>>(rows);
        for (int y = 0; y < rows; y++)
        {
            grid.Add(new List<MinesCellInfo>(cols));
            for (int x = 0; x < cols; x++)
                grid[y].Add(cells[y, x] = new MinesCellInfo(y * cols + x, false, false, null));
        }
        entry = (IControl)Activator.CreateInstance(entryType);
    }

    void Reply(string line)
    {
        replies.Write(line + "\n");
    }
}
