// Reads what a built package declares.
import { join, sep } from 'node:path';
import ts from 'typescript';
import { manifestIn } from './workspace.js';

const printer = ts.createPrinter({ removeComments: true });

export function entryPointsOf(folder: string): { specifier: string; file: string }[] {
  const { name, exports = {} } = manifestIn(folder);
  return Object.entries(exports).map(([path, { types }]) => ({
    specifier: name + path.slice(1),
    file: join(folder, types),
  }));
}

export function textOf(declaration: ts.Node): string {
  const prefix = ts.isVariableDeclaration(declaration) ? 'const ' : '';
  const text = printer
    .printNode(ts.EmitHint.Unspecified, declaration, declaration.getSourceFile())
    .replace(/^(export )?(declare )?/, '')
    .replace(/^ *(#private|private .*);\n/gm, '')
    // Moving a file changes nothing for a user.
    .replace(/import\("\.[^"]*"\)\./g, '');
  return prefix + text;
}

export function programOf(folders: readonly string[]): ts.Program {
  const files = folders.flatMap(entryPointsOf).map(({ file }) => file);
  return ts.createProgram(files, { module: ts.ModuleKind.NodeNext, types: [] });
}

export function exportsOf(program: ts.Program, file: string): ts.Symbol[] {
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(file);
  const entry = source && checker.getSymbolAtLocation(source);
  if (!entry) throw new Error(`${file} is missing: run \`npm run build\``);
  return checker.getExportsOfModule(entry).sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function targetOf(checker: ts.TypeChecker, symbol: ts.Symbol): ts.Symbol {
  return symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

export function isIn(folder: string, node: ts.Node): boolean {
  return node.getSourceFile().fileName.startsWith(join(folder, 'dist') + sep);
}

export function isTopLevel(node: ts.Node): boolean {
  return !ts.isSourceFile(node) && (ts.isVariableDeclaration(node) || ts.isSourceFile(node.parent));
}
